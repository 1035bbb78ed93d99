package sample

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"math"
	"math/big"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
)

var (
	texts = []string{
		"", "plain", "null", "12", `{"a":1}`, " spaced out ", "\"quoted\" \\ <b>&\n\t\x00\u2028", "żółć 漢字 😀",
	}
	formatted = map[string][]string{
		"date-time":     {"2024-02-29T23:59:59Z", "2024-02-29T23:59:59.120+05:30"},
		"date":          {"2024-02-29"},
		"time":          {"23:59:59Z"},
		"duration":      {"P1DT2H"},
		"email":         {"desk@shop.example"},
		"hostname":      {"shop.example"},
		"ipv4":          {"192.0.2.1"},
		"ipv6":          {"2001:db8::1"},
		"uri":           {"https://shop.example/a?b=c&d"},
		"uri-reference": {"../a"},
		"uuid":          {"123e4567-e89b-42d3-a456-426614174000"},
		"byte":          {"", "AP/+"},
	}
	// The last ones are exact in int64 and not in float64.
	wholes    = []int64{0, 0, 1, -1, 12, 1000, 1 << 31, 1<<53 + 1, -(1<<53 + 1), math.MaxInt64}
	fractions = []float64{0.5, -0.1, 1e-9, 123456.789, 1.5e300}

	lookaround = regexp.MustCompile(`\(\?<?[!=][^()]*\)`)
)

func (d *drawer) text(c conjunction) string {
	text := pick(d, texts...)
	for _, s := range c {
		switch {
		case s.ContentEncoding != nil:
			return base64.StdEncoding.EncodeToString([]byte(text))
		case s.Format != nil && formatted[s.Format.Name] != nil && (s.Pattern == nil || d.IntN(2) == 0):
			return pick(d, formatted[s.Format.Name]...)
		case s.Pattern != nil:
			text = d.matching(s.Pattern.String())
		}
	}
	runes := []rune(text)
	for _, s := range c {
		if s.MinLength != nil && len(runes) < *s.MinLength {
			runes = slices.Repeat([]rune(cmp.Or(text, "a")), *s.MinLength)[:*s.MinLength]
		}
		if s.MaxLength != nil {
			runes = runes[:min(len(runes), *s.MaxLength)]
		}
	}
	return string(runes)
}

// matching returns a string that pattern is likely to match. Lookarounds are left to luck.
func (d *drawer) matching(pattern string) string {
	re, err := syntax.Parse(lookaround.ReplaceAllString(pattern, ""), syntax.Perl)
	if err != nil {
		return pick(d, texts...)
	}
	var b strings.Builder
	d.writeMatch(&b, re.Simplify())
	return b.String()
}

func (d *drawer) writeMatch(b *strings.Builder, re *syntax.Regexp) {
	times := 1
	switch re.Op {
	case syntax.OpLiteral:
		b.WriteString(string(re.Rune))
	case syntax.OpCharClass:
		i := 2 * d.IntN(len(re.Rune)/2)
		b.WriteRune(re.Rune[i] + d.Int32N(min(re.Rune[i+1]-re.Rune[i], 64)+1))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		b.WriteByte('x')
	case syntax.OpAlternate:
		d.writeMatch(b, pick(d, re.Sub...))
		return
	case syntax.OpQuest:
		times = d.IntN(2)
	case syntax.OpStar:
		times = d.IntN(4)
	case syntax.OpPlus:
		times = 1 + d.IntN(3)
	default: // Sequences and groups are their parts, and anchors have none.
	}
	for range times {
		for _, sub := range re.Sub {
			d.writeMatch(b, sub)
		}
	}
}

// number stays within the Go type that the schema maps to: int64, or float64 for "number".
func (d *drawer) number(c conjunction, whole bool) json.Number {
	n := new(big.Rat).SetInt64(pick(d, wholes...))
	if !whole {
		n.SetFloat64(pick(d, fractions...))
	}
	for _, s := range c {
		step := big.NewRat(1, 16)
		if whole {
			step.SetInt64(1)
		}
		switch {
		case s.Minimum != nil && n.Cmp(s.Minimum) < 0:
			n.Set(s.Minimum)
		case s.Maximum != nil && n.Cmp(s.Maximum) > 0:
			n.Set(s.Maximum)
		case s.ExclusiveMinimum != nil && n.Cmp(s.ExclusiveMinimum) <= 0:
			n.Add(s.ExclusiveMinimum, step)
		case s.ExclusiveMaximum != nil && n.Cmp(s.ExclusiveMaximum) >= 0:
			n.Sub(s.ExclusiveMaximum, step)
		}
		if s.MultipleOf != nil {
			n.Quo(n, s.MultipleOf)
			n.SetInt(new(big.Int).Quo(n.Num(), n.Denom())).Mul(n, s.MultipleOf)
		}
	}
	isFloat := slices.ContainsFunc(c, func(s *Schema) bool {
		return s.Types != nil && slices.Contains(s.Types.ToStrings(), "number")
	})
	if n.IsInt() && n.Num().IsInt64() && (!isFloat || n.Num().BitLen() <= 53) {
		return json.Number(n.Num().String())
	}
	f, _ := n.Float64()
	if n.IsInt() && math.Abs(f) < 1e21 {
		f = math.Copysign(1<<53-1, f)
	}
	return json.Number(strconv.FormatFloat(f, 'g', -1, 64))
}

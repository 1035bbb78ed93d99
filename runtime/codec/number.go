package codec

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Int codes a JSON integer. It also reads whole numbers written as 3.0 or 1e3.
func Int(p *int64, c *Coder) {
	if !c.decoding {
		c.out = strconv.AppendInt(c.out, *p, 10)
		return
	}
	if !startsNumber(c.peek()) {
		c.mismatch("an integer")
		return
	}
	if n, scale, size := shortDecimal(c.data[c.pos:]); size > 0 && scale == 0 {
		*p, c.pos = n, c.pos+size
		return
	}
	text := c.readRaw()
	if n, ok := wholeNumber(string(text)); ok {
		*p = n
	} else {
		c.reject("got %.40s, want an integer that fits int64", text)
	}
}

// Float codes a JSON number. A whole number is written without a fraction or
// exponent. Reading an integer that float64 would round is a problem.
func Float(p *float64, c *Coder) {
	if !c.decoding {
		c.writeFloat(*p)
		return
	}
	if !startsNumber(c.peek()) {
		c.mismatch("a number")
		return
	}
	// Both operands are exact, so their quotient is rounded correctly.
	if n, scale, size := shortDecimal(c.data[c.pos:]); size > 0 {
		*p, c.pos = float64(n)/math.Pow10(scale), c.pos+size
		return
	}
	text := c.readRaw()
	f, err := strconv.ParseFloat(string(text), 64)
	if err != nil {
		c.reject("got %.40s, want a number that fits float64", text)
		return
	}
	if *p = f; rounded(text, f) {
		c.report("float64 rounds the integer %.40s; bind this member to int64 in mcpgen.yaml", text)
	}
}

// rounded reports whether text is an integer that f does not preserve.
func rounded(text []byte, f float64) bool {
	if math.Abs(f) < 1<<53 || bytes.ContainsAny(text, ".eE") {
		return false
	}
	// A server whose numbers are floats too may print the shortest digits or the exact ones.
	return strconv.FormatFloat(f, 'f', -1, 64) != string(text) && strconv.FormatFloat(f, 'f', 0, 64) != string(text)
}

func (c *Coder) writeFloat(f float64) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		c.fail(fmt.Errorf("JSON has no number %v", f))
		return
	}
	if size := math.Abs(f); size == 0 || size >= 1e-6 && size < 1e21 {
		c.out = strconv.AppendFloat(c.out, f, 'f', -1, 64)
		return
	}
	c.out = append(c.out, strings.Replace(strconv.FormatFloat(f, 'e', -1, 64), "e-0", "e-", 1)...)
}

func isDigit(b byte) bool { return b-'0' <= 9 }

func startsNumber(b byte) bool { return b == '-' || isDigit(b) }

// shortDecimal reads the commonest numbers, such as 42 and 19.99, as n / 10^scale, in one pass.
// For any other the size is 0, and jx and strconv do the work.
func shortDecimal(data []byte) (n int64, scale, size int) {
	const exactDigits = 15
	point := 0
	for i, b := range data[:min(len(data), exactDigits+1)] {
		switch {
		case isDigit(b) && (i != 1 || n != 0):
			n = n*10 + int64(b-'0')
		case b == '.' && i > 0 && point == 0:
			point = i + 1
		case (b == ',' || b == '}' || b == ']') && i > point:
			if point > 0 {
				scale = i - point
			}
			return n, scale, i
		default:
			return 0, 0, 0
		}
	}
	return 0, 0, 0
}

// wholeNumber reads any spelling of an int64, exactly.
func wholeNumber(text string) (int64, bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	mantissa, exponent, hasExponent := strings.Cut(strings.ToLower(text), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	if digits == "" || digits == "-" {
		return 0, true
	}
	zeros := int64(len(whole) - len(digits))
	if hasExponent {
		e, err := strconv.ParseInt(exponent, 10, 32)
		if err != nil {
			return 0, false
		}
		zeros += e
	}
	if zeros < 0 || zeros > 18 {
		return 0, false
	}
	n, err := strconv.ParseInt(digits+strings.Repeat("0", int(zeros)), 10, 64)
	return n, err == nil
}

// Uint codes a JSON integer that is not negative.
func Uint(p *uint64, c *Coder) { JSON(p, c) }

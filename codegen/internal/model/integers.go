package model

import (
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/schema"
)

// isWhole reports whether a member that is declared as "number", or as an array of those, holds integers.
//
// Servers in JavaScript and Go declare ids and counts as "number". The member's last word says what
// it is. An id or a count is whole whatever comes before it. Limits, sizes and the like are whole
// only if the words before them are all of things that get counted: page_size and start_line are,
// but font_size, credit_limit and x_offset are not. A wrong guess of float64 costs the user a
// conversion, and a wrong guess of int64 costs a failed call, so a word that is not listed means float64.
func isWhole(m schema.Member, object *schema.Form) bool {
	name, s := m.Name, m.Schema
	words := nameWords(name)
	if len(words) == 0 || isMeasure(name, object) {
		return false
	}
	nodes := s.Nodes()
	if form := s.Shape().Only(); form != nil && form.Kind != schema.Number {
		// ids is a list of ids, but size may be a list of dimensions.
		isPlural := strings.HasSuffix(name, "s")
		if !isPlural || form.Items == nil {
			return false
		}
		nodes = slices.Concat(nodes, form.Items.Nodes())
	}
	return namesInteger(words) && !slices.ContainsFunc(nodes, showsFraction)
}

// isMeasure reports whether a bare "size" is of an order, or is in units such as megabytes, by the members beside it.
func isMeasure(name string, object *schema.Form) bool {
	return name == "size" && slices.ContainsFunc(object.Members, func(m schema.Member) bool {
		return m.Name == "price" || m.Name == "unit" || m.Name == "units"
	})
}

var nameWord = regexp.MustCompile(`[A-Z]+s\b|[A-Z]?[a-z]+|[A-Z]+|[0-9]+`)

// nameWords returns the words of a name in lower case, each without a final s.
func nameWords(name string) []string {
	words := nameWord.FindAllString(name, -1)
	for i, word := range words {
		words[i] = strings.TrimSuffix(strings.ToLower(word), "s")
	}
	return words
}

func namesInteger(words []string) bool {
	last, before := words[len(words)-1], words[:len(words)-1]
	allCounted := !slices.ContainsFunc(before, func(word string) bool { return !countedWords[word] })
	switch last {
	case "id", "iid", "pid", "uid":
		return true
	case "count":
		return !slices.ContainsFunc(before, func(word string) bool { return averageWords[word] })
	case "index", "indexe", "indice", "idx", "page", "limit", "offset", "size", "line":
		return allCounted
	case "number", "num", "no": // issue_number is an id, but number and first_number are operands
		return allCounted && len(before) > 0 && !positionWords[before[len(before)-1]]
	default: // max_results is a limit, and num_rows a count
		isCounter := len(before) > 0 && slices.Contains([]string{"max", "num", "number"}, before[0])
		return isCounter && allCounted && countedWords[last] && !positionWords[last]
	}
}

const positions = `after before begin current end first from initial last max maximum min minimum new next
	num number of old per prev previou second start to top total`

var (
	positionWords = wordSet(positions)
	averageWords  = wordSet(`average avg expected mean median normalized per weighted`)
	countedWords  = wordSet(positions + `
		alert array batch block body buffer build byte cache candidate cell channel char character child chunk
		citation col column comment commit connection content context conversation depth dimension discussion doc
		document element entrie entry event fetch field file finding folder head history hit issue item job key
		line list log matche match message milestone node option output page paragraph parent payload pool pr
		project pull query queue read record reference related request response result retrie revision row run
		sample search sequence sheet slide sub tab table tail task thought ticket token user`)
)

func wordSet(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}

// showsFraction reports whether a schema's own values or format have a fraction.
func showsFraction(n *schema.Node) bool {
	if slices.Contains([]string{"float", "double", "decimal"}, n.Text("format")) {
		return true
	}
	keywords := []string{
		"default", "example", "examples", "multipleOf", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum",
	}
	return slices.ContainsFunc(keywords, func(keyword string) bool { return hasFraction(n.Keywords[keyword]) })
}

func hasFraction(value any) bool {
	switch value := value.(type) {
	case json.Number:
		f, _ := value.Float64()
		return f != math.Trunc(f)
	case []any:
		return slices.ContainsFunc(value, hasFraction)
	}
	return false
}

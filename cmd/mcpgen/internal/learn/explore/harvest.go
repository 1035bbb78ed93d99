package explore

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/words"
)

// An item is an object of a reply, whose members may serve as the arguments of later calls.
type item struct {
	noun   []string          // what it is: issue, or pull and request
	values map[string]string // its strings and numbers, by folded member name
	// filled holds the last words of its members that are above zero or not empty. An issue with
	// "comments": 2 is a better one to list the comments of.
	filled words.Set
	depth  int
	from   *attempt // the call that returned it
	source *run
}

// A harvest holds the items of all replies so far. It lives in memory, for one run on one server.
type harvest struct {
	byNoun   map[string][]*item // by the start of each word of the noun
	byMember map[string][]*item
	seen     map[string]bool
	kept     map[quota]int
}

// A quota keeps the items of one word from crowding out the rest: the tags within each row must
// leave room for a listing of tags, and for the other words that start alike.
type quota struct {
	word     string
	isNested bool
}

// These limits keep the harvest, and each search of it, from growing with the replies.
const (
	maxRows       = 30
	maxItemDepth  = 4
	maxPerNoun    = 300
	maxPerMember  = 100
	maxValueBytes = 200
)

func newHarvest() *harvest {
	return &harvest{
		byNoun: map[string][]*item{}, byMember: map[string][]*item{}, seen: map[string]bool{}, kept: map[quota]int{},
	}
}

// add takes in a part of a reply. The template says what it is and where it comes from.
func (h *harvest) add(value any, template item) {
	if template.depth > maxItemDepth {
		return
	}
	switch value := value.(type) {
	case []any:
		for _, row := range value[:min(len(value), maxRows)] {
			if _, isScalar := scalarText(row); isScalar {
				row = map[string]any{"name": row, "id": row}
			}
			h.add(row, template)
		}
	case map[string]any:
		it := template
		it.values, it.filled = map[string]string{}, words.Set{}
		names := slices.Sorted(maps.Keys(value))
		names = names[:min(len(names), maxPerMember)]
		for _, name := range names {
			it.take(name, value[name])
		}
		h.index(&it)
		for _, name := range names {
			inner := template
			inner.noun, inner.depth = words.MemberNoun(name, template.noun), template.depth+1
			if name == "metadata" || name == "attributes" {
				inner.noun = template.noun // a pod's name is in its metadata
			}
			h.add(value[name], inner)
		}
	}
}

func (it *item) take(member string, value any) {
	text, isScalar := scalarText(value)
	// An address would send a tool that fetches to wherever the data points.
	if isScalar && !strings.Contains(text, "://") {
		it.values[words.Fold(member)] = text
	}
	list, _ := value.([]any)
	_, isNumber := value.(json.Number)
	if len(list) > 0 || (isNumber && text != "0") {
		for _, word := range words.Stems(member) {
			it.filled[word] = true
		}
	}
}

func scalarText(value any) (string, bool) {
	switch value := value.(type) {
	case json.Number:
		return string(value), true
	case string:
		return value, value != "" && len(value) <= maxValueBytes && !strings.ContainsAny(value, "\r\n")
	default:
		return "", false
	}
}

func (h *harvest) index(it *item) {
	identity := it.source.Key + textOf(it.noun) + textOf(it.values)
	if len(it.values) == 0 || h.seen[identity] {
		return
	}
	h.seen[identity] = true
	for _, word := range it.noun {
		q := quota{word: word, isNested: !slices.Equal(it.noun, it.source.noun)}
		if h.kept[q] < maxPerNoun {
			h.kept[q]++
			h.byNoun[startOf(word)] = append(h.byNoun[startOf(word)], it)
		}
	}
	for member := range it.values {
		if len(h.byMember[member]) < maxPerMember {
			h.byMember[member] = append(h.byMember[member], it)
		}
	}
}

// shortestAbbreviation is the length of "org" and "doc".
const shortestAbbreviation = 3

func startOf(word string) string { return word[:min(len(word), shortestAbbreviation)] }

// mentions reports whether a word is among others, in full or as its start: repo for repository.
func mentions(others []string, word string) bool {
	return slices.ContainsFunc(others, func(other string) bool {
		short, long := min(word, other), max(word, other)
		return short == long || (len(short) >= shortestAbbreviation && strings.HasPrefix(long, short))
	})
}

// share returns which part of some words the others mention.
func share(some, others []string) float64 {
	mentioned := 0
	for _, word := range some {
		if mentions(others, word) {
			mentioned++
		}
	}
	return float64(mentioned) / float64(max(1, len(some)))
}

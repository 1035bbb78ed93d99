// Package words takes apart the names of tools, arguments and members, to find what they speak of.
package words

import (
	"slices"
	"strings"
	"unicode"
)

// A Set holds lower-case words.
type Set map[string]bool

// NewSet returns the words of a text that separates them with spaces.
func NewSet(text string) Set {
	set := Set{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}

// HasAny reports whether one of the words is in the set.
func (s Set) HasAny(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return s[word] })
}

// HasAll reports whether there are words, and all are in the set.
func (s Set) HasAll(words []string) bool {
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !s[word] })
}

// People holds the words for someone with an account, or for the name of that account.
var People = NewSet(`login username user owner author assignee reviewer creator member collaborator contributor handle
	nickname account customer employee player person reporter approver participant attendee voter follower watcher`)

// Split returns the lower-case words of a name in any common style: htmlURL gives html and url.
func Split(name string) []string {
	var spaced strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		if startsWord(runes, i) {
			spaced.WriteByte(' ')
		}
		if !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) {
			r = ' '
		}
		spaced.WriteRune(unicode.ToLower(r))
	}
	return strings.Fields(spaced.String())
}

func startsWord(runes []rune, i int) bool {
	if i == 0 || !unicode.IsUpper(runes[i]) {
		return false
	}
	if !unicode.IsUpper(runes[i-1]) {
		return true
	}
	// The S of HTTPStatus starts a word, and the D of userIDs does not.
	return i+2 < len(runes) && unicode.IsLower(runes[i+1]) && unicode.IsLower(runes[i+2])
}

// Fold spells a name so that issue_number and issueNumber are equal.
func Fold(name string) string { return strings.Join(Split(name), "") }

// Last returns the last word, or "".
func Last(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

var plurals = [][2]string{
	{"children", "child"}, {"people", "person"}, {"indices", "index"}, {"series", "series"}, {"news", "news"},
	{"settings", "settings"}, {"movies", "movie"}, {"cookies", "cookie"}, {"caches", "cache"}, {"aliases", "alias"},
	{"alias", "alias"}, {"statuses", "status"}, {"ss", "ss"}, {"us", "us"}, {"is", "is"},
	{"sses", "ss"}, {"ches", "ch"}, {"shes", "sh"}, {"xes", "x"}, {"ies", "y"}, {"s", ""},
}

// Singular returns the singular of an English plural, and any other word as it is.
func Singular(word string) string {
	for _, ending := range plurals {
		if stem, found := strings.CutSuffix(word, ending[0]); found && len(word) > 2 {
			return stem + ending[1]
		}
	}
	return word
}

// Stems returns the words of a name in the singular.
func Stems(name string) []string {
	stems := Split(name)
	for i, word := range stems {
		stems[i] = Singular(word)
	}
	return stems
}

var (
	verbs = NewSet("get list search find fetch read query describe show retrieve lookup view check create update edit")
	// fillers say nothing of what a tool returns.
	fillers      = NewSet("all current my single latest recent info detail available the a")
	prepositions = NewSet("by for of from in with and or to on")
	// containers are members that are named for their role, not for what they hold.
	containers = NewSet(`data item result value node edge entry row record element content hit list response payload
		object`)
)

// ToolNoun returns the words for what a tool or an operation returns: repo_list_pull_requests
// gives pull and request, and issue_read:get gives issue.
func ToolNoun(name string) []string {
	var noun, phrase []string
	for _, word := range Stems(name) {
		switch {
		case word == "me":
			return []string{"user"}
		case prepositions[word] && noun != nil:
			return noun
		case verbs[word]:
			phrase = nil
		case !fillers[word] && !prepositions[word]:
			phrase = append(phrase, word)
			noun = phrase
		}
	}
	return noun
}

// Lists reports whether a tool's name says that it returns several things: list_issue, or get_issues.
func Lists(name string) bool {
	all, noun := Split(name), Last(ToolNoun(name))
	isPlural := noun != "" && !slices.Contains(all, noun) && !slices.Contains(all, "me")
	return isPlural || slices.Contains(all, "list") || slices.Contains(all, "search")
}

// MemberNoun returns the words for what a member holds. A member such as "items" holds what its
// object is about, which is outer.
func MemberNoun(member string, outer []string) []string {
	noun := Stems(member)
	if containers.HasAll(noun) {
		return outer
	}
	return noun
}

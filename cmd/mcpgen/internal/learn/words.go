package learn

import (
	_ "embed"
	"regexp"
	"strings"
)

// commonWords holds words that member names are made of. It leaves out those
// that are also usual names of people or accounts, such as mark and guest.
//
//go:embed words.txt
var commonWords string

var (
	common    = wordSet(commonWords)
	sequenced = wordSet("address line street level h p x y v")
	indexes   = wordSet(`accounts assignees authors contributors customers dependencies employees env environment headers
		labels logins members owners people players tags usernames users variables`)
	quantities = wordSet(`amount average avg balance confidence cost distance duration elapsed fee lat latitude lng lon
		longitude mean median percent percentage price probability rate rating ratio score similarity speed temperature weight`)
)

func wordSet(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}

var (
	wordStart  = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	acronymEnd = regexp.MustCompile(`([A-Z])([A-Z][a-z]{2})`)
	wordRun    = regexp.MustCompile(`[a-z0-9]+`)
)

// splitWords returns the lower-case words of a name in any common style.
func splitWords(name string) []string {
	name = acronymEnd.ReplaceAllString(wordStart.ReplaceAllString(name, "$1 $2"), "$1 $2")
	return wordRun.FindAllString(strings.ToLower(name), -1)
}

// stems returns word and what it may be an inflection of.
func stems(word string) []string {
	forms := []string{word}
	for _, ending := range [][2]string{
		{"s", ""}, {"es", ""}, {"ies", "y"}, {"ed", ""}, {"ed", "e"}, {"ied", "y"}, {"ing", ""}, {"ing", "e"},
	} {
		// A short stem would make words of names: Ted, Wes, Ming.
		if stem, found := strings.CutSuffix(word, ending[0]); found && len(stem+ending[1]) > 2 {
			forms = append(forms, stem+ending[1])
		}
	}
	return forms
}

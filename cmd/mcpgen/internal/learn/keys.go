package learn

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/words"
	"github.com/mcpgen/mcpgen/runtime"
)

const (
	// maxKeyLength is the length of the longest member name; a longer key is data.
	maxKeyLength = 80
	// maxMembers is the most members that one record has; an object with more keys is a map.
	maxMembers = 1000
)

// A keyJudge tells member names from keys that are data. Nothing in the JSON separates {"width":3}
// from {"octocat":3}, so a key is a member unless one of these shows it to be data:
//
//   - its form: an id, a date, an address
//   - its standing as a value in the arguments or the replies
//   - its differing from row to row, as in [{"week":1,"ann":3}, {"week":2,"bob":4}]
//   - its company: the other keys of a map are data too
type keyJudge struct {
	published  words.Set      // the names in the server's schemas, folded
	vocabulary words.Set      // the words of those, and of its tools' names
	toolWords  map[string]int // how many tools have each word in their names

	// These hold strings in lower case, from all calls.
	private      words.Set // people's names, and ids
	identities   words.Set // those, and the names of repositories and the like
	serverValues words.Set // any string, and the mailbox of each address

	toolStrings // of the tool in hand
}

// toolStrings holds the strings of one tool's calls.
type toolStrings struct {
	arguments, toolValues words.Set       // in lower case
	mapKeys               map[string]bool // those found to be data so far
}

// schemaKey leaves descriptions out, as they hold sample values.
var schemaKey = regexp.MustCompile(`[{,]\s*"([\w-]+)"\s*:`)

func newKeyJudge(tools []runtime.Tool) *keyJudge {
	j := &keyJudge{
		published: words.Set{}, vocabulary: words.Set{}, toolWords: map[string]int{},
		private: words.Set{}, identities: words.Set{}, serverValues: words.Set{},
	}
	names := map[string]bool{}
	for _, tool := range tools {
		for _, word := range words.Stems(tool.Name) {
			j.toolWords[word]++
			j.vocabulary[word] = true
		}
		for _, match := range schemaKey.FindAllSubmatch(slices.Concat(tool.InputSchema, tool.OutputSchema), -1) {
			names[string(match[1])] = true
		}
	}
	for name := range names {
		j.published[words.Fold(name)] = true
		for _, word := range words.Stems(name) {
			j.vocabulary[word] = true
		}
	}
	return j
}

var (
	// descriptors hold the server's own terms, which may well name a member: {"type":"text","text":"…"}.
	descriptors = words.NewSet(`type kind object event action method operation state status role permission access scope
		field column property attribute sort order include expand select format mode unit`)
	identifiers = words.NewSet("slug repo org")
)

// note takes in the strings of some calls, and returns them.
func (j *keyJudge) note(samples []Sample) toolStrings {
	found := toolStrings{arguments: words.Set{}, toolValues: words.Set{}, mapKeys: map[string]bool{}}
	into := func(set words.Set) func(member []string, text string) {
		return func(member []string, text string) {
			set[text], j.serverValues[text] = true, true
			last := words.Last(member)
			isPersonsName := words.People[last] || (last == "name" && words.People.HasAny(member))
			switch {
			case last == "email":
				mailbox, _, _ := strings.Cut(text, "@")
				j.serverValues[mailbox] = true
			case isPersonsName, last == "id":
				name := strings.TrimPrefix(text, "@")
				j.private[name], j.identities[name] = true, true
			case identifiers[last]:
				j.identities[text] = true
			}
		}
	}
	for _, sample := range samples {
		eachString(sample.args, into(found.arguments))
		eachString(sample.Reply, into(found.toolValues))
	}
	return found
}

// eachString passes on the strings in a value that could be keys, in lower case, each with the
// words of the member that holds it.
func eachString(value any, note func(member []string, text string)) {
	stems := map[string][]string{}
	var visit func(value any, member string)
	visit = func(value any, member string) {
		switch value := value.(type) {
		case string:
			if stems[member] == nil {
				stems[member] = words.Stems(member)
			}
			if len(value) <= maxKeyLength && !descriptors.HasAny(stems[member]) {
				note(stems[member], strings.ToLower(value))
			}
		case []any:
			for _, item := range value {
				visit(item, member)
			}
		case object:
			for key, inner := range value {
				visit(inner, key)
			}
		}
	}
	visit(value, "")
}

// dataForms match keys that are plainly data.
var dataForms = regexp.MustCompile(strings.Join([]string{
	`^\PL*$`,                         // 42, 2024-03-01, 192.0.2.7
	`\d{4}`,                          // 2024-W01, most UUIDs
	`\d\pL+\d`,                       // U024BE7LH, most hashes
	`^[0-9a-fA-F-]{12,}$`,            // deadbeefcafe
	`^\p{Lu}+\d[\p{Lu}\d]*$`,         // C024
	`[-_ #]\d+$`,                     // PROJ-123, user_17
	`\pC`,                            // a line break, or a terminal's escape
	`^\d+ `,                          // 12 High Street
	`\S[.@:/\\]\S|^[/.~]`,            // example.com, src/main.go, ann@example.com
	`_[a-z]*([A-Z]+[a-z\d]{1,3}){4}`, // cus_NffrFeUfNV2Hib
}, "|"))

// namespaced matches members such as @odata.count and dc:title, and the names of two reactions.
var namespaced = regexp.MustCompile(`^(@\pL+\.\pL+|[a-z]{2,5}:[a-zA-Z_]+|[+-]1)$`)

// numbered matches a form that ids share with members: user_17, but also over_18.
var numbered = regexp.MustCompile(`^[a-z_]+_\d{1,3}$`)

func hasDataForm(key string) bool {
	return len(key) > maxKeyLength || (dataForms.MatchString(key) && !namespaced.MatchString(key))
}

// isFamiliar reports whether the server publishes a key as a name, or records everywhere have it.
func (j *keyJudge) isFamiliar(key string) bool {
	return j.published[words.Fold(key)] || commonWords.HasAll(words.Split(key))
}

var memberWords = words.NewSet("is has can at on id ids url count total name type date time")

// looksLikeMember is a weaker sign than [keyJudge.isFamiliar], which only outweighs weak evidence.
func (j *keyJudge) looksLikeMember(key string) bool {
	stems := words.Stems(key)
	return j.isFamiliar(key) || j.vocabulary.HasAll(stems) || memberWords.HasAny(stems)
}

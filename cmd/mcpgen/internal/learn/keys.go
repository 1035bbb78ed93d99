package learn

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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

	// These hold strings in lower case.
	identities   words.Set // who or which, such as logins and ids, from all calls
	serverValues words.Set // any string, from all calls
	arguments    words.Set // from the calls of the tool in hand
	toolValues   words.Set // from the replies of the tool in hand
}

// schemaKey leaves descriptions out, as they hold sample values.
var schemaKey = regexp.MustCompile(`[{,]\s*"([\w-]+)"\s*:`)

func newKeyJudge(tools []runtime.Tool) *keyJudge {
	j := &keyJudge{
		published: words.Set{}, vocabulary: words.Set{}, toolWords: map[string]int{},
		identities: words.Set{}, serverValues: words.Set{},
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
	identifiers = words.NewSet("id slug email repo org")
)

func (j *keyJudge) noteServer(samples []Sample) {
	note := func(member []string, text string) {
		j.serverValues[text] = true
		isPersonsName := words.Last(member) == "name" && words.People.HasAny(member)
		if last := words.Last(member); words.People[last] || identifiers[last] || isPersonsName {
			j.identities[text] = true
		}
	}
	for _, sample := range samples {
		eachString(sample.args, note)
		eachString(sample.Reply, note)
	}
}

func (j *keyJudge) noteTool(samples []Sample) {
	j.arguments, j.toolValues = words.Set{}, words.Set{}
	for _, sample := range samples {
		eachString(sample.args, func(_ []string, text string) { j.arguments[text] = true })
		eachString(sample.Reply, func(_ []string, text string) { j.toolValues[text] = true })
	}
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
	`^\d+ `,                          // 12 High Street
	`\S[.@:/\\]\S|^[/.~]`,            // example.com, src/main.go, ann@example.com
	`_[a-z]*([A-Z]+[a-z\d]{1,3}){4}`, // cus_NffrFeUfNV2Hib
}, "|"))

// namespaced matches members such as @odata.count and dc:title, and the names of two reactions.
var namespaced = regexp.MustCompile(`^(@\pL+\.\pL+|[a-z]{2,5}:[a-zA-Z_]+|[+-]1)$`)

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

// A keyGroup is the keys of one position whose values are of one kind.
type keyGroup struct {
	kind string
	keys []string
}

func (g keyGroup) count(test func(key string) bool) int {
	n := 0
	for _, key := range g.keys {
		if test(key) {
			n++
		}
	}
	return n
}

func groupByKind(members map[string][]any) []keyGroup {
	byKind := map[string][]string{}
	for key, values := range members {
		kind := "null"
		if i := slices.IndexFunc(values, func(v any) bool { return v != nil }); i >= 0 {
			kind = broadKind(kindOf(values[i]))
		}
		byKind[kind] = append(byKind[kind], key)
	}
	// Null goes with any kind, so it does not make a map look like a record.
	nulls := byKind["null"]
	var groups []keyGroup
	for kind, keys := range byKind {
		if len(byKind) == 2 && nulls != nil && kind != "null" {
			return []keyGroup{{kind, append(keys, nulls...)}}
		}
		groups = append(groups, keyGroup{kind, keys})
	}
	return groups
}

// dataKeys returns the keys of objects that must not be stored in r. The objects lie under the
// member called parent, and members holds their values by key.
func (j *keyJudge) dataKeys(r *record, parent string, objects []object, members map[string][]any) map[string]bool {
	unknown := map[string]bool{}
	for key := range members {
		if r.members[key] == nil {
			unknown[key] = true
		}
	}
	wasMap := len(r.members) == 0 && r.extra != nil
	if len(unknown) == 0 || len(members) > maxMembers || wasMap {
		return unknown
	}
	groups := groupByKind(members)
	if len(r.members) == 0 && len(groups) == 1 && j.isMap(groups[0], parent, objects, members) {
		return unknown
	}

	// In a wide record, or one that every row repeats, a key that equals some string is an accident.
	const wide = 8
	isEcho := func(key string) bool {
		isSteady := len(members) >= wide || (len(objects) > 1 && len(members[key]) == len(objects))
		return j.toolValues[strings.ToLower(key)] && !isSteady && !j.isFamiliar(key)
	}
	data := map[string]bool{}
	for _, g := range groups {
		amongData := 2*g.count(j.isIdentity) >= len(g.keys) || j.differByRow(g, objects, members)
		joinsExtra := r.extra != nil && r.extra.isKindOf(g.kind)
		for _, key := range g.keys {
			switch {
			case !unknown[key]:
			case hasDataForm(key), j.isIdentity(key), isEcho(key):
				data[key] = true
			case joinsExtra, amongData:
				isInEveryRow := len(objects) > 1 && len(members[key]) == len(objects)
				data[key] = !j.looksLikeMember(key) && (!isInEveryRow || g.count(j.isIdentity) > 0)
			}
		}
	}
	return data
}

// isIdentity reports whether a key stands elsewhere as someone's name, an id or an argument.
func (j *keyJudge) isIdentity(key string) bool {
	lower := strings.ToLower(key)
	return (j.identities[lower] || j.arguments[lower]) && !j.isFamiliar(key)
}

// isMap judges objects whose values are all of one kind. Their keys are all data, or each stands alone.
func (j *keyJudge) isMap(g keyGroup, parent string, objects []object, members map[string][]any) bool {
	all := len(g.keys)
	plainly := g.count(func(key string) bool { return hasDataForm(key) || j.isIdentity(key) })
	echoed := g.count(func(key string) bool { return j.serverValues[strings.ToLower(key)] && !j.isFamiliar(key) })
	likeMembers := g.count(func(key string) bool { return !hasDataForm(key) && !j.isIdentity(key) && j.looksLikeMember(key) })
	above := words.Stems(parent)
	switch {
	case plainly > 0 && plainly >= likeMembers, 2*echoed >= all:
		return true
	case len(above) > 1 && slices.Contains([]string{"by", "per"}, above[len(above)-2]):
		return true // commits_by_author
	case 2*likeMembers >= all:
		return false
	case len(objects) > 1 && g.count(func(key string) bool { return len(members[key]) == len(objects) }) == 0:
		return true // no key is in every row
	}
	isPlural := words.Last(above) != words.Last(words.Split(parent))
	listsPeople := isPlural && words.People[words.Last(above)]
	// Among members in lower case, capitals mark proper names: {"languages": {"Go": 9, "Rust": 2}}.
	hasProperNames := g.count(isCapitalized) == all && !isCapitalized(parent) && (parent != "" || g.kind == "number")
	return listsPeople || hasProperNames || areEntries(g, members)
}

func isCapitalized(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}

// areEntries reports whether the keys hold too many records of one shape to be roles, such as an
// author, a committer and a tagger.
func areEntries(g keyGroup, members map[string][]any) bool {
	const mostRoles = 3
	if g.kind != "object" || len(g.keys) <= mostRoles {
		return false
	}
	var records []object
	for _, key := range g.keys {
		records = appendObjects(records, members[key])
	}
	common, inner := 0, membersOf(records)
	for _, values := range inner {
		if len(values) == len(records) {
			common++
		}
	}
	return common > 1 && 2*common >= len(inner)
}

// differByRow reports whether the rows seem to have a slot that is always filled, under a key that
// changes. Optional members look otherwise: some rows have none of them, or one has them all.
func (j *keyJudge) differByRow(g keyGroup, objects []object, members map[string][]any) bool {
	varying := map[string]bool{}
	for _, key := range g.keys {
		if len(members[key]) < len(objects) && !j.looksLikeMember(key) {
			varying[key] = true
		}
	}
	if len(varying) < 2 || hasTag(objects) {
		return false
	}
	filled := 0
	for _, row := range objects {
		n := 0
		for key := range row {
			if varying[key] {
				n++
			}
		}
		if n == len(varying) {
			return false
		}
		filled += min(n, 1)
	}
	return 4*filled >= 3*len(objects)
}

// hasTag reports whether the rows are of several kinds, each of which may have its own members.
func hasTag(objects []object) bool {
	for key, first := range objects[0] {
		if _, isString := first.(string); !isString || !descriptors[words.Last(words.Stems(key))] {
			continue
		}
		if slices.ContainsFunc(objects, func(row object) bool { return row[key] != first }) {
			return true
		}
	}
	return false
}

package learn

import (
	"regexp"
	"slices"
	"strings"
)

// keyJudge tells member names from keys that are data. Nothing in the JSON
// separates {"width":3} from {"octocat":3}, so it needs a vocabulary, and in
// doubt it says data: a map loses no value, while a stored key may leak one.
type keyJudge struct {
	words  map[string]bool // from the server's own identifiers
	values map[string]bool // the strings of the samples, in lower case
}

func newKeyJudge(names []string) *keyJudge {
	j := &keyJudge{words: map[string]bool{}, values: map[string]bool{}}
	for _, name := range names {
		for _, word := range splitWords(name) {
			j.words[word] = true
		}
	}
	return j
}

func (j *keyJudge) noteValues(value any) {
	switch value := value.(type) {
	case string:
		j.values[strings.ToLower(value)] = true
	case []any:
		for _, item := range value {
			j.noteValues(item)
		}
	case object:
		for _, member := range value {
			j.noteValues(member)
		}
	}
}

// verdict is what a key looks like by itself.
type verdict int

const (
	isData   verdict = iota // an id, a date, an address, or a value seen elsewhere
	isOpaque                // a word or words that we do not know
	isLikely                // several words, of which we know some
	isName                  // known words alone
)

var (
	// identifier admits a sigil (@type, $id, _links) and an OData prefix.
	identifier = regexp.MustCompile(`^(@odata\.|[@$_]*)[A-Za-z][A-Za-z0-9]*([_-]+[A-Za-z0-9]+)*_*$`)
	// numbered is a word with a small number, such as line2 or p95.
	numbered = regexp.MustCompile(`^([a-z]+)[0-9]{1,2}$`)
)

func (j *keyJudge) judge(key string) verdict {
	if len(key) > 64 || !identifier.MatchString(key) {
		return isData
	}
	words, known := splitWords(key), 0
	for _, word := range words {
		switch {
		case j.knows(word):
			known++
		case !strings.ContainsAny(word, "0123456789"):
		case numbered.MatchString(word) && sequenced[numbered.FindStringSubmatch(word)[1]]:
			known++
		default:
			return isData
		}
	}
	switch {
	case known == len(words):
		return isName
	case j.values[strings.ToLower(key)]:
		return isData
	case known > 0:
		return isLikely
	default:
		return isOpaque
	}
}

func (j *keyJudge) knows(word string) bool {
	return slices.ContainsFunc(stems(word), func(stem string) bool { return common[stem] || j.words[stem] })
}

// tally counts keys by verdict.
type tally [isName + 1]int

func (t tally) doubtful() int { return t[isData] + t[isOpaque] }

// keyed reports whether so many keys are doubtful that the rest may be data too.
func (t tally) keyed() bool {
	others := t[isLikely] + t[isName]
	return t.doubtful() > 0 && t.doubtful() >= others || t.doubtful() > 1 && 3*t.doubtful() >= others
}

// dataKeys returns the keys of members that must not be stored at p.
func (j *keyJudge) dataKeys(p place, members map[string][]any) map[string]bool {
	declared, _ := p.schema["properties"].(object)
	verdicts := make(map[string]verdict, len(members))
	byKind := map[string]tally{}
	var all tally
	for key, values := range members {
		v := isName
		if _, isDeclared := declared[key]; !isDeclared {
			v = j.judge(key)
		}
		verdicts[key] = v
		group := byKind[firstKind(values)]
		group[v]++
		all[v]++
		byKind[firstKind(values)] = group
	}
	delete(byKind, "null")
	uniform := len(byKind) <= 1
	_, wasMap := p.schema["additionalProperties"].(object)
	isMap := len(declared) == 0 && (wasMap || uniform && j.looksLikeMap(p.member, members, all))

	data := map[string]bool{}
	for key, v := range verdicts {
		kind := firstKind(members[key])
		group, typed := byKind[kind]
		if !typed || uniform {
			group = all
		}
		switch {
		case isMap || v == isData:
			data[key] = true
		case v == isName:
		case group[isData] > 0 || group.doubtful() > 1 && group.keyed():
			data[key] = true
		case v == isLikely:
			data[key] = uniform && all.doubtful() > 0
		default:
			// Only a record, whose members differ in kind, vouches for a strange
			// word: by having it time and again, or among many known ones.
			vouched := len(members[key]) > 1 || kind != "object" && all[isName] > 2*all.doubtful()
			data[key] = uniform || wasMap || !vouched
		}
	}
	return data
}

// looksLikeMap judges an object whose values are all of one kind.
func (j *keyJudge) looksLikeMap(member string, members map[string][]any, keys tally) bool {
	echoed := true
	for key := range members {
		echoed = echoed && j.values[strings.ToLower(key)]
	}
	// With no sure name among them, "dev_kit" and "ops_zed" could be anything.
	if echoed || keys.keyed() || keys[isName] == 0 || namesIndex(member) {
		return true
	}
	// Two like records may be an author and a committer. More are entries.
	return (len(members) > 2 || keys[isName] < len(members)) && alike(members)
}

// alike reports whether all the values are objects with half their keys in common.
func alike(members map[string][]any) bool {
	var records []object
	keys := 0
	for _, values := range members {
		for _, value := range values {
			if record, isRecord := value.(object); isRecord {
				records, keys = append(records, record), keys+len(record)
			} else if value != nil {
				return false
			}
		}
	}
	shared := 0
	for _, values := range membersOf(records) {
		if len(values) == len(records) {
			shared += len(records)
		}
	}
	return shared > 0 && 2*shared >= keys
}

// namesIndex reports whether a member's name says that it is keyed by data.
func namesIndex(member string) bool {
	words := splitWords(member)
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	return indexes[last] || len(words) > 1 && slices.Contains([]string{"by", "per"}, words[len(words)-2])
}

// measures reports whether a member's name is that of a quantity which may
// have a fraction, though every sample so far was whole.
func measures(member string) bool {
	words := splitWords(member)
	return len(words) > 0 && quantities[words[len(words)-1]]
}

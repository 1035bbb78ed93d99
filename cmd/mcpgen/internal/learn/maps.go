package learn

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/words"
)

// A table is all the objects at one position, as rows, with their values by key.
type table struct {
	rows    []object
	members map[string][]any
	// parent names the member under which the objects lie.
	parent string
	// chance holds the keys that stand as a value only by chance: see [keyJudge.chanceKeys].
	chance map[string]bool
}

// isInEveryRow reports whether there are several rows, and all have the key.
func (t table) isInEveryRow(key string) bool {
	return len(t.rows) > 1 && len(t.members[key]) == len(t.rows)
}

// isSteady reports whether a key looks like part of a record: every row repeats it, or it has many neighbours.
func (t table) isSteady(key string) bool {
	return len(t.members) >= wide || t.isInEveryRow(key)
}

// wide is how many keys it takes for a few of them to look like data by chance.
const wide = 8

// A keyGroup is the keys of a table whose values are of one kind.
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

func (t table) groups() []keyGroup {
	byKind := map[string][]string{}
	for key, values := range t.members {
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

// dataKeys returns the keys of a table that must not be stored in r. What r has already stays a member.
func (j *keyJudge) dataKeys(r *record, t table) map[string]bool {
	unknown := map[string]bool{}
	for key := range t.members {
		if r.members[key] == nil {
			unknown[key] = true
		}
	}
	wasMap := len(r.members) == 0 && r.extra != nil
	if len(unknown) == 0 || len(t.members) > maxMembers || wasMap {
		return unknown
	}
	groups := t.groups()
	t.chance = j.chanceKeys(t, len(groups))
	if len(r.members) == 0 && len(groups) == 1 && j.isMap(groups[0], t) {
		return unknown
	}

	// In a steady record, a few keys may end in a number by chance, or equal some string.
	isEcho := func(key string) bool { return j.standsIn(j.toolValues, key, t) }
	isIdentity := func(key string) bool { return j.isIdentity(key, t) }
	newKeys := keyGroup{keys: sortedKeys(unknown)}
	doubtful := newKeys.count(func(key string) bool { return hasDataForm(key) || isEcho(key) })
	isChance := func(key string) bool { return 2*doubtful <= len(t.members) && t.isSteady(key) }

	data := map[string]bool{}
	for _, g := range groups {
		identities := g.count(isIdentity)
		amongData := 2*identities >= len(g.keys) || j.differByRow(g, t)
		joinsExtra := r.isOpen() || (r.extra != nil && r.extra.isKindOf(g.kind))
		for _, key := range g.keys {
			switch {
			case !unknown[key]:
			case isIdentity(key):
				data[key] = true
			case hasDataForm(key):
				data[key] = !numbered.MatchString(key) || !isChance(key)
			case isEcho(key) && !isChance(key):
				data[key] = true
			case (amongData || joinsExtra) && !j.looksLikeMember(key):
				data[key] = identities > 0 || !t.isInEveryRow(key)
			}
		}
	}
	return data
}

// chanceKeys returns the keys that are members even though some name is spelled like them. A user
// called "pull" must not turn {"admin": true, "push": true, "pull": true} into a map, nor may a
// repository called "website" take that member away from every user.
//
// A word of the server's own tools is taken for a member if all its neighbours look like members
// too. In a wide record with values of several kinds and few such keys, so is any that names no
// person and is no id.
func (j *keyJudge) chanceKeys(t table, kinds int) map[string]bool {
	all := keyGroup{keys: sortedKeys(t.members)}
	matches := all.count(func(key string) bool { return j.standsIn(j.serverValues, key, t) })
	isRecord := len(all.keys) >= wide && kinds > 1 && 4*matches <= len(all.keys)
	isStrange := func(key string) bool { return hasDataForm(key) || !j.looksLikeMember(key) }
	allLookLikeMembers := len(all.keys) > 1 && !slices.ContainsFunc(all.keys, isStrange)
	chance := map[string]bool{}
	if !isRecord && !allLookLikeMembers {
		return chance
	}
	for key := range t.members {
		isServersWord := j.vocabulary.HasAll(words.Stems(key))
		chance[key] = isServersWord || (isRecord && !j.private[strings.ToLower(key)])
	}
	return chance
}

// standsIn reports whether a key is among some values, other than by chance.
func (j *keyJudge) standsIn(values words.Set, key string, t table) bool {
	return values[strings.ToLower(key)] && !t.chance[key] && !j.isFamiliar(key)
}

// isIdentity reports whether a key stands elsewhere as someone's name, an id or an argument.
func (j *keyJudge) isIdentity(key string, t table) bool {
	return j.standsIn(j.identities, key, t) || j.standsIn(j.arguments, key, t)
}

// isMap judges a table whose values are all of one kind, so that its keys may all be data.
func (j *keyJudge) isMap(g keyGroup, t table) bool {
	all := len(g.keys)
	identities := g.count(func(key string) bool { return j.isIdentity(key, t) })
	echoed := g.count(func(key string) bool { return j.standsIn(j.serverValues, key, t) })
	formed := g.count(hasDataForm)
	likeMembers := g.count(func(key string) bool {
		return !hasDataForm(key) && !j.isIdentity(key, t) && j.looksLikeMember(key)
	})
	hasDataKeys := identities > 0 || 3*formed >= all
	above := words.Stems(t.parent)
	isIndex := len(above) > 1 && slices.Contains([]string{"by", "per"}, above[len(above)-2]) // commits_by_author
	inOtherMaps := g.count(func(key string) bool { return j.mapKeys[key] })
	mirrorsMap := inOtherMaps > 1 && 2*inOtherMaps >= all // a latency for each of the hosts
	switch {
	case hasDataKeys && identities+formed >= likeMembers, 2*echoed >= all, isIndex, mirrorsMap:
		return true
	case 2*likeMembers >= all:
		return false
	case len(t.rows) > 1 && likeMembers == 0 && g.count(t.isInEveryRow) == 0:
		return true
	}
	isPlural := words.Last(above) != words.Last(words.Split(t.parent))
	listsPeople := isPlural && words.People[words.Last(above)]
	// Among members in lower case, capitals mark proper names: {"languages": {"Go": 9, "Rust": 2}}.
	standsOut := !isCapitalized(t.parent) && (t.parent != "" || g.kind == "number")
	hasProperNames := standsOut && g.count(isCapitalized) == all
	return listsPeople || hasProperNames || areEntries(g, t, isPlural)
}

func isCapitalized(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsUpper(first)
}

// areEntries reports whether the keys hold too many records of one shape to be roles, such as an
// author, a committer and a tagger. Under a plural, such as "hosts", two are too many.
func areEntries(g keyGroup, t table, underPlural bool) bool {
	mostRoles := 3
	if underPlural {
		mostRoles = 1
	}
	if g.kind != "object" || len(g.keys) <= mostRoles {
		return false
	}
	var records []object
	for _, key := range g.keys {
		records = appendObjects(records, t.members[key])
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
// changes. Optional members look otherwise: some rows have none of them, one row has them all, or
// they are of several kinds.
func (j *keyJudge) differByRow(g keyGroup, t table) bool {
	varies := func(key string) bool { return len(t.members[key]) < len(t.rows) && !j.looksLikeMember(key) }
	varying := map[string]bool{}
	for key := range t.members {
		if varies(key) {
			varying[key] = true
		}
	}
	if len(varying) < 2 || g.count(varies) < len(varying) || t.hasTag() {
		return false
	}
	filled := 0
	for _, row := range t.rows {
		n := 0
		for key := range row {
			if varying[key] {
				n++
			}
		}
		if n == len(varying) {
			return false
		}
		if n > 0 {
			filled++
		}
	}
	return 4*filled >= 3*len(t.rows)
}

// hasTag reports whether the rows are of several kinds, each of which may have its own members.
func (t table) hasTag() bool {
	for key, first := range t.rows[0] {
		_, isString := first.(string)
		isTag := isString && descriptors[words.Last(words.Stems(key))]
		if isTag && slices.ContainsFunc(t.rows, func(row object) bool { return row[key] != first }) {
			return true
		}
	}
	return false
}

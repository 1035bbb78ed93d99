package learn

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/words"
)

// A use is what one position calls the objects that it holds.
type use struct {
	noun  []string // in the singular
	outer []string // the noun of the enclosing object
	// listing marks the whole reply of a tool that lists. An object there is a page of the noun.
	listing bool
	// single marks the whole reply of any other tool. An array there holds parts of the noun.
	single bool
	// isItem marks the items of an array, or the values of a map.
	isItem bool
	// isEmbedded marks what lies within the thing that a tool returns, such as the user of an issue.
	isEmbedded bool
}

func rootUse(tool string) use {
	return use{noun: words.ToolNoun(tool), listing: words.Lists(tool), single: !words.Lists(tool)}
}

func (u use) child(member string) use {
	noun := words.MemberNoun(member, u.noun)
	return use{noun: noun, outer: u.noun, isEmbedded: u.isEmbedded || words.Last(noun) != words.Last(u.noun)}
}

func (u use) item() use {
	if u.single {
		u.noun = nil // the rows of describe_table are no tables
	}
	u.listing, u.single, u.isItem = false, false, true
	return u
}

// returned counts the tools' replies that are the record, or a list of it.
func (r *record) returned() int {
	n := 0
	for _, u := range r.uses {
		if !u.isEmbedded {
			n++
		}
	}
	return n
}

// head returns the word that says most about the objects.
func (u use) head() string {
	if u.listing {
		return words.Last(u.noun) + " list"
	}
	return words.Last(u.noun)
}

// survey returns all the records that the tools reach, in a fixed order, with their uses.
func (o *Outputs) survey() []*record {
	var records []*record
	seen, open := map[*record]bool{}, map[*record]bool{}
	var visit func(n *node, at use)
	visit = func(n *node, at use) {
		if n == nil {
			return
		}
		visit(n.items, at.item())
		for _, name := range sortedKeys(n.defs) {
			visit(n.defs[name], at.child(name))
		}
		r := n.record
		if r == nil {
			return
		}
		if open[r] {
			at = use{} // "children" or "next" says nothing of what the record is
		}
		if seen[r] {
			r.uses = append(r.uses, at)
			return
		}
		seen[r], r.uses = true, []use{at}
		records = append(records, r)
		open[r] = true
		defer delete(open, r)
		for _, name := range sortedKeys(r.members) {
			visit(r.members[name], at.child(name))
		}
		visit(r.extra, at.item())
	}
	for _, tool := range sortedKeys(o.tools) {
		visit(o.tools[tool], rootUse(tool))
	}
	for _, name := range sortedKeys(o.defs) {
		visit(o.defs[name], use{noun: words.Stems(name)})
	}
	return records
}

// nameRecords moves each record that has several uses under the file's $defs. So it does with a
// thing that has one use, if its plain name is free: Comment reads better than GetCommentsItem, and
// need not change when another tool comes to share it. The most used choose first, and a name once
// given stays. toolWords counts the words in the server's tool names.
func (o *Outputs) nameRecords(toolWords map[string]int) {
	taken := map[string]bool{}
	for name := range o.defs {
		taken[name] = true
	}
	for _, root := range o.tools {
		for name := range root.defs {
			taken[name] = true
		}
	}
	records := o.survey()
	slices.SortStableFunc(records, func(a, b *record) int {
		return cmp.Or(cmp.Compare(len(b.uses), len(a.uses)), cmp.Compare(b.returned(), a.returned()))
	})
	for _, r := range records {
		if r.name != "" {
			continue
		}
		names := candidateNames(r, toolWords)
		if len(r.uses) == 1 && (!r.isThing() || taken[names[0]]) {
			continue
		}
		r.name = firstFree(names, taken)
		taken[r.name] = true
		o.defs[r.name] = &node{types: []string{"object"}, record: r}
	}
}

// isThing reports whether a record stands for something of its own: it is listed, or has an id.
func (r *record) isThing() bool {
	at := r.uses[0]
	hasID := slices.ContainsFunc([]string{"id", "uuid", "number", "login", "sha"}, func(name string) bool {
		return r.members[name] != nil
	})
	return r.isShareable() && len(at.noun) > 0 && (at.isItem || (hasID && !at.listing))
}

func firstFree(names []string, taken map[string]bool) string {
	for _, name := range names {
		if !taken[name] {
			return name
		}
	}
	for n := 2; ; n++ {
		if name := names[0] + strconv.Itoa(n); !taken[name] {
			return name
		}
	}
}

// candidateNames returns names for a record, best first.
//
// The uses vote with their last words. A record that is found under "user", "assignees" and
// "owner", and in the reply of get_user, is a User. A tie goes to the word that the server's tools
// use most. The words before it are added if most of those voters have them too, as in PullRequest.
// The other candidates serve when the name is taken: the winner after its enclosing noun, and then
// the losers.
func candidateNames(r *record, toolWords map[string]int) []string {
	voters := votersOf(r)
	heads := sortedKeys(voters)
	slices.SortStableFunc(heads, func(a, b string) int {
		return cmp.Or(cmp.Compare(len(voters[b]), len(voters[a])), cmp.Compare(toolWords[b], toolWords[a]))
	})
	// A record that only plays roles within one other, as a base and a head do, is named after that.
	outer := r.uses[0].outer
	isElsewhere := func(u use) bool { return !slices.Equal(u.outer, outer) }
	playsRoles := len(heads) > 1 && len(outer) > 0 && !slices.ContainsFunc(r.uses, isElsewhere)

	var names []string
	isPerson := len(heads) > 0 && words.People[heads[0]]
	hasEqualRoles := len(heads) > 1 && words.People[heads[1]] && len(voters[heads[0]]) == len(voters[heads[1]])
	if isPerson && (r.members["login"] != nil || hasEqualRoles) {
		names = append(names, "User") // whatever its roles
	}
	for _, head := range heads {
		if playsRoles && !words.People[head] {
			names = append(names, typeName(strings.Join(outer, " "), head))
		}
		names = append(names, typeName(usualQualifier(voters[head]), head))
		for _, u := range voters[head] {
			names = append(names, typeName(cmp.Or(u.qualifier(maxQualifier), words.Last(u.outer)), head))
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	if len(names) == 0 {
		return []string{"Node"}
	}
	return names
}

var abbreviations = map[string]string{"repo": "repository", "org": "organization", "doc": "document"}

// votersOf groups the uses of a record by the word that they vote for.
func votersOf(r *record) map[string][]use {
	hasList := false
	for _, member := range r.members {
		hasList = hasList || member.has("array")
	}
	voters := map[string][]use{}
	for _, u := range r.uses {
		u.listing = u.listing && hasList
		if head := cmp.Or(abbreviations[u.head()], u.head()); len(u.noun) > 0 {
			voters[head] = append(voters[head], u)
		}
	}
	return voters
}

// maxQualifier is the most words that stand before the last one of a name.
const maxQualifier = 2

// qualifier returns up to n words before the last.
func (u use) qualifier(n int) string {
	last := len(u.noun) - 1
	return strings.Join(u.noun[max(0, last-n):last], " ")
}

// usualQualifier returns the longest qualifier that most of the uses have, or "". So
// issue_tracked_times and user_tracked_times agree on "tracked".
func usualQualifier(uses []use) string {
	for n := maxQualifier; n > 0; n-- {
		votes := map[string]int{}
		for _, u := range uses {
			votes[u.qualifier(n)]++
			if 2*votes[u.qualifier(n)] > len(uses) {
				return u.qualifier(n)
			}
		}
	}
	return ""
}

// typeName joins words into a name that needs no escaping in a reference, or returns "".
func typeName(qualifier, head string) string {
	if qualifier == head {
		qualifier = ""
	}
	var name strings.Builder
	for word := range strings.FieldsSeq(qualifier + " " + head) {
		if strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII }) {
			return ""
		}
		name.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return strings.TrimLeft(name.String(), "0123456789")
}

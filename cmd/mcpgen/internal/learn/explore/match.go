package explore

import (
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/words"
	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/internal/schema"
)

// A wish says what an argument asks for. issue_number asks for the "number" of an "issue". A bare
// id has no subject, so the tool's name and the argument's description have to supply one.
type wish struct {
	subject []string
	// members are those of an item of that subject that may hold the value, best first.
	members []string
	// anywhere lists the members that hold the value whatever their item is, such as "sha".
	anywhere []string
}

// attributes gives, for the last word of an argument, the members that may hold its value.
var attributes = map[string][]string{
	"id":     {"id", "uuid", "uid", "key"},
	"uuid":   {"uuid", "id"},
	"number": {"number", "index", "iid"},
	"index":  {"index", "number", "iid"},
	"iid":    {"iid", "number"},
	"name":   {"name", "login", "username", "title", "key", "slug"},
	"key":    {"key", "id", "name"},
	"slug":   {"slug", "name"},
	"code":   {"code", "id"},
	"title":  {"title", "name"},
	"path":   {"path", "filename"},
}

var (
	searchWords = words.NewSet("q query search keyword term")
	// synonyms gives the other members that hold the value of an argument.
	synonyms = map[string][]string{"ref": {"sha", "defaultbranch"}, "branch": {"defaultbranch"}, "filepath": {"path"}}
)

// IsGeneric reports whether an argument's name, such as id, means another thing in each tool.
func IsGeneric(name string) bool { return attributes[words.Fold(name)] != nil }

// wishOf reads an argument of a tool that is about the given noun.
func wishOf(p parameter, noun []string) wish {
	stems := words.Stems(p.name)
	name, last := strings.Join(stems, ""), words.Last(stems)
	w := wish{anywhere: append([]string{words.Fold(p.name), name}, synonyms[name]...)}
	namesPerson := words.People[last] || words.People[name] || slices.Index(p.description, "username") == 0
	if namesPerson && p.takes(schema.String) {
		w.anywhere = append(w.anywhere, "login", "username")
	}
	switch {
	case searchWords[last]:
		w.anywhere = []string{"name", "title"}
	case attributes[name] != nil && len(noun) == 0:
		return wish{members: attributes[name]}
	case attributes[name] != nil:
		// Other records refer to a customer's id as "customer_id".
		return wish{members: attributes[name], anywhere: []string{words.Last(noun) + name}}
	case attributes[last] != nil:
		w.subject, w.members = stems[:len(stems)-1], attributes[last]
		w.anywhere = append(w.anywhere, strings.Join(w.subject, "")) // a message's "user" is a user_id
	case p.takes(schema.String):
		w.subject, w.members = stems, []string{"name", "login", "username", "slug", "key", "ref", "id"}
		w.anywhere = append(w.anywhere, last) // a message's "ts" is a thread_ts
	default:
		w.subject, w.members = stems, []string{"id", "number"}
	}
	return w
}

// The scores of choices. A choice below convincing is tried only when nothing else is left.
const (
	convincing = 3.0
	fromSchema = 5.0
	fromUser   = 100.0
)

// choices returns the harvested values that may serve for an argument of r, in no order.
//
// For the "id" of org_list_team_members, the items in question are those whose noun the tool's name
// or the argument's description mentions: orgs, teams and members. Members lose points, as they
// are what the tool lists. Teams win if the description says "id of the team"; otherwise an org's
// id may be tried first, and its failure then counts against all orgs.
func (h *harvest) choices(r *run, p parameter) []choice {
	if takesCredential(p) {
		return nil
	}
	w := wishOf(p, r.noun)
	var choices []choice
	offer := func(it *item, member string, score float64) {
		text, has := it.values[member]
		if !has || it.source == r {
			return
		}
		if value, fits := p.parse(text); fits {
			origin := it.source.Key + " " + strings.Join(it.noun, " ") + " " + member
			score += r.relevance(it, p)
			choices = append(choices, choice{value: value, score: score, origin: origin, item: it, member: member})
		}
	}

	for rank, member := range w.anywhere {
		for _, it := range h.byMember[member] {
			offer(it, member, 5-0.1*float64(rank))
		}
	}
	subject := w.subject
	if subject == nil {
		const opening = 8 // a description names its subject early
		subject = slices.Concat(r.words, p.description[:min(len(p.description), opening)])
	}
	for _, it := range h.about(subject) {
		score := 2.5
		if w.subject != nil {
			score += 3 * share(w.subject, it.noun)
		}
		// Servers also repeat the noun in the member: a rule's name may be "rule_name".
		own := strings.Join(it.noun, "")
		for rank, member := range w.members {
			offer(it, member, score-0.4*float64(rank))
			offer(it, own+member, score-0.4*float64(rank))
		}
	}
	// What a tool called "search" returns has no noun, and is still what "fetch" takes. And a bare
	// id may be that of any row, under a noun that we do not connect with the tool.
	for _, member := range w.members[:min(len(w.members), 2)] {
		for _, it := range h.byMember[member] {
			switch {
			case len(it.noun) == 0:
				offer(it, member, 2)
			case w.subject == nil && it.depth <= 1:
				offer(it, member, 0.5)
			}
		}
	}
	return choices
}

func takesCredential(p parameter) bool {
	isEvident := func(s redact.Secret) bool { return s.Level == redact.Evident }
	return slices.ContainsFunc(redact.InValue(p.name, "a-value-of-some-length"), isEvident)
}

// about returns the items whose noun mentions one of the words.
func (h *harvest) about(subject []string) []*item {
	var items []*item
	seen := map[*item]bool{}
	for _, word := range subject {
		for _, it := range h.byNoun[startOf(word)] {
			if !seen[it] && mentions(it.noun, word) {
				seen[it] = true
				items = append(items, it)
			}
		}
	}
	return items
}

// relevance says how likely it is that r's argument p speaks of an item, from about -2 to 5.
func (r *run) relevance(it *item, p parameter) float64 {
	score := 1.5*share(it.noun, r.words) + 1.5*share(it.noun, p.description)
	score += 0.5*share(it.source.words, r.words) - 0.3*float64(it.depth)
	returned := words.Last(r.noun)
	switch isReturned := returned != "" && mentions([]string{words.Last(it.noun)}, returned); {
	case isReturned && r.lists:
		score -= 2
	case isReturned:
		score++
	case !r.lists && IsGeneric(p.name) && mentions(p.description, returned):
		score -= 3 // "id of the hook" in repo_get_hook is no repo's id
	case it.filled[returned]:
		score++
	}
	return score
}

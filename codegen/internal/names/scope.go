package names

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

// A claim asks for a name.
type claim struct {
	// key identifies the subject in the lock.
	key string
	// candidates are tried in order, and then the last with a number.
	candidates []string
	// rename is the user's name, which overrides the candidates and the lock.
	rename model.Choice
	// rank settles a contest: the lowest wins.
	rank int
	// avoidsTies makes claims of equal rank all pass up a name that they all want, since
	// it would not tell them apart. On its last candidate a claim no longer does.
	avoidsTies bool
	// optional claims go without a name rather than take a numbered one.
	optional bool
	// identity, unless empty, is equal in claims that are for one thing, and so may have one name.
	identity string
	// name receives the name.
	name *string
}

// A scope is a set of names that must differ: a package's, a type's methods or a struct's fields.
type scope struct {
	locked   map[string]string   // by key; updated as names are granted
	lockedTo map[string][]string // the keys that held each name at the start
	holders  map[string]*claim   // nil for a reserved name
	numbered map[string]int      // the last number tried on each name
}

func newScope(locked map[string]string, reserved ...string) *scope {
	s := &scope{
		locked: locked, lockedTo: map[string][]string{}, holders: map[string]*claim{}, numbered: map[string]int{},
	}
	for key, name := range locked {
		s.lockedTo[name] = append(s.lockedTo[name], key)
	}
	for _, name := range reserved {
		s.holders[name] = nil
	}
	return s
}

// grant names all the claims together, so that the order of a listing decides nothing.
//
// Claims that are in the lock get their names back first, and then those that the user renamed get theirs.
// The rest compete in rounds. In the first round each asks for its first candidate, in the second the
// losers ask for their second, and so on. The lowest rank wins a contested name, and the key that sorts
// first breaks a tie. A name is never given out if the lock has it for something else, even something
// that is gone. A claim that runs out of candidates takes its last one with a number.
//
// For example, an object has the members "id", "_id" and "Id". Their candidates are:
//
//	"id"    ID, IDField                  rank 0
//	"Id"    ID, IDField                  rank 0
//	"_id"   ID, UnderscoreID, IDField    rank 1, since ID hides one of its characters
//
// In round one all ask for ID, and "Id" wins: it ties with "id" and sorts first. In round two "id" gets
// IDField and "_id" gets UnderscoreID. Had the lock given ID to "_id" in an earlier run, it would keep it.
func (s *scope) grant(claims []*claim) error {
	var renamed, locked, fresh []*claim
	for _, c := range claims {
		switch {
		case c.rename.Name != "":
			renamed = append(renamed, c)
		case s.locked[c.key] != "":
			locked = append(locked, c)
		default:
			fresh = append(fresh, c)
		}
	}
	// Several claims are locked to one name if they were once one type. Those that no longer are start afresh.
	lockedName := func(c *claim) (name string, isLast bool) { return s.locked[c.key], true }
	displaced := s.contest(locked, lockedName)
	fresh = append(fresh, displaced...)
	for _, c := range renamed {
		if err := s.grantRename(c); err != nil {
			return err
		}
	}
	s.grantInRounds(fresh)
	return nil
}

func (s *scope) grantInRounds(unnamed []*claim) {
	for round := 0; len(unnamed) > 0; round++ {
		var trying []*claim
		for _, c := range unnamed {
			if round < len(c.candidates) {
				trying = append(trying, c)
			} else if !c.optional {
				s.grantNumbered(c)
			}
		}
		unnamed = s.contest(trying, func(c *claim) (name string, isLast bool) {
			return c.candidates[round], round == len(c.candidates)-1
		})
	}
}

// contest gives each wanted name to its best claim, and returns the losers.
// Want returns the name that a claim asks for, and whether that is its last choice.
func (s *scope) contest(claims []*claim, want func(*claim) (name string, isLast bool)) (losers []*claim) {
	rivals := map[string][]*claim{}
	for _, c := range claims {
		if name, _ := want(c); s.available(name, c) {
			rivals[name] = append(rivals[name], c)
		}
	}
	for name, group := range rivals {
		best := strongest(group)
		_, isLast := want(best)
		tied := slices.ContainsFunc(group, func(c *claim) bool { return c.rank == best.rank && !best.sameThing(c) })
		if tied && best.avoidsTies && !isLast {
			continue
		}
		for _, c := range group {
			if best.sameThing(c) {
				s.give(name, c)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(claims), func(c *claim) bool { return *c.name != "" })
}

// sameThing reports whether two claims are for one thing.
func (c *claim) sameThing(other *claim) bool {
	if c == other {
		return true
	}
	return c.identity != "" && c.identity == other.identity
}

// strongest prefers the lowest rank, then the type with the most claims, then the key that sorts first.
func strongest(group []*claim) *claim {
	if len(group) == 1 {
		return group[0]
	}
	support := map[string]int{}
	for _, c := range group {
		if c.identity != "" {
			support[c.identity]++
		}
	}
	return slices.MinFunc(group, func(a, b *claim) int {
		return cmp.Or(
			cmp.Compare(a.rank, b.rank),
			cmp.Compare(support[b.identity], support[a.identity]),
			cmp.Compare(a.key, b.key),
		)
	})
}

// available reports whether c may have a name: nothing else holds it now, or held it in an earlier run.
func (s *scope) available(name string, c *claim) bool {
	if holder, held := s.holders[name]; held {
		return holder != nil && holder.sameThing(c)
	}
	keys := s.lockedTo[name]
	if len(keys) == 0 || s.locked[c.key] == name {
		return true
	}
	// A tool that starts to use a definition joins those that already do.
	return slices.ContainsFunc(keys, func(key string) bool { return sameDefinition(key, c.key) })
}

const defsStep = "/$defs/"

// sameDefinition reports whether two keys name one place in one definition, in whichever tools.
func sameDefinition(a, b string) bool {
	_, inA, okA := strings.Cut(a, defsStep)
	_, inB, okB := strings.Cut(b, defsStep)
	return okA && okB && inA == inB
}

func (s *scope) give(name string, c *claim) {
	*c.name = name
	s.holders[name] = c
	s.locked[c.key] = name
}

func (s *scope) grantNumbered(c *claim) {
	base := c.candidates[len(c.candidates)-1]
	if last := base[len(base)-1]; last >= '0' && last <= '9' {
		base += "_"
	}
	for *c.name == "" {
		number := max(s.numbered[base], 1) + 1 // the name without a number counts as the first
		s.numbered[base] = number
		name := base + strconv.Itoa(number)
		if s.available(name, c) {
			s.give(name, c)
		}
	}
}

// grantRename gives the user's name, even if something now gone once had it.
// The claim's own entry in the lock stays, for when the rename is dropped.
func (s *scope) grantRename(c *claim) error {
	name := c.rename.Name
	if !token.IsIdentifier(name) || !token.IsExported(name) {
		return fmt.Errorf("%s: %q is not an exported Go name; start it with a capital letter", c.rename.Where, name)
	}
	holder, held := s.holders[name]
	if held && holder == nil {
		return fmt.Errorf("%s: the name %s is part of every generated client; choose another", c.rename.Where, name)
	}
	if held && !holder.sameThing(c) {
		return fmt.Errorf("%s: the name %s belongs to %q; choose another, or rename that too",
			c.rename.Where, name, holder.key)
	}
	*c.name, s.holders[name] = name, c
	return nil
}

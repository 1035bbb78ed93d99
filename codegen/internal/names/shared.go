package names

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
)

// sharedSuffix turns a place's key in the lock into that of its bare name.
const sharedSuffix = " shared"

// nameShared adds a bare name, such as Entity, for a struct that several tools
// have at the top of their schemas, if the name and the struct mostly go together.
// Each place keeps its own name as an alias.
func (n *Namer) nameShared(inline []*place, classes map[*model.Decl]int) {
	type shape struct {
		word  string
		class int
	}
	inline = slices.DeleteFunc(slices.Clone(inline), func(p *place) bool {
		return p.decl.Kind != model.Struct || len(p.steps) > 1
	})
	shapeAt := func(p *place) shape { return shape{p.steps[0], classes[p.decl]} }
	byWord, byClass, byShape := map[string]int{}, map[int]int{}, map[shape][]*place{}
	for _, p := range inline {
		s := shapeAt(p)
		byWord[s.word]++
		byClass[s.class]++
		byShape[s] = append(byShape[s], p)
	}
	var claims []*claim
	var places []*place
	for _, p := range inline {
		s, key := shapeAt(p), p.key+sharedSuffix
		group := byShape[s]
		first, last := group[0], group[len(group)-1]
		// A member of a definition is one place, however many tools use the definition.
		inSeveralTools := first.method != last.method && !sameDefinition(first.key, last.key)
		goTogether := 2*len(group) > max(byWord[s.word], byClass[s.class])
		deserved := inSeveralTools && goTogether && len(p.decl.Fields) > 0 && !vague.MatchString(s.word)
		if !deserved && n.pkg.locked[key] == "" {
			continue
		}
		d := *p.decl
		d.Name, d.Rename = "", model.Choice{}
		d.Shared = true
		classes[&d] = s.class
		claims = append(claims, &claim{
			key:        key,
			candidates: []string{exported(s.word)},
			identity:   "shared " + strconv.Itoa(s.class),
			optional:   true,
			name:       &d.Name,
		})
		places = append(places, &place{decl: &d, method: p.method})
	}
	n.grant(n.pkg, claims)
	n.places = append(n.places, slices.DeleteFunc(places, func(p *place) bool { return p.decl.Name == "" })...)
}

// vague matches the words that say nothing without the name of a tool before them.
var vague = regexp.MustCompile(
	`^(Data|Details|Input|List|Object|Options|Output|Parameters|Params|Result)$|(Item|Value)$`)

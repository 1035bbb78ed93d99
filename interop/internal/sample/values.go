package sample

import (
	"maps"
	"math/rand/v2"
	"slices"
)

const (
	// patience is how many draws in a row may reach nothing new before Values gives up.
	patience = 100
	// retries is how often a value is drawn again after the validator refused it.
	retries = 6
	// effort bounds the nested values tried for one draw.
	effort = 20_000
)

// Values returns values that root accepts: the barest, the fullest, random
// ones up to atLeast, and more until every subschema has described a value.
// It also returns the subschemas that none reached.
func Values(root *Schema, seed uint64, atLeast int) (values []any, unreached []*Schema) {
	d := drawer{Rand: rand.New(rand.NewPCG(seed, 0)), reached: map[*Schema]bool{}, below: map[*Schema][]*Schema{}, active: map[*Schema]int{}}
	for draws, idle := 0, 0; idle < patience && (len(values) < atLeast || d.leadsToNews(root)); draws++ {
		d.fullness = []float64{0, 1, 0.5, 0.8, 0.2}[draws%5]
		d.effort = effort
		idle++
		v, ok := d.draw(conjunction{root})
		if !ok {
			continue
		}
		before := len(d.reached)
		d.markReached(conjunction{root}, v)
		if len(d.reached) > before || len(values) < atLeast {
			values, idle = append(values, v), 0
		}
	}
	return values, slices.DeleteFunc(reachable(root), func(s *Schema) bool { return d.reached[s] })
}

type drawer struct {
	*rand.Rand
	// fullness is the chance that an optional member is present.
	fullness      float64
	effort, depth int
	reached       map[*Schema]bool
	below         map[*Schema][]*Schema
	// active counts the times that a schema describes a value around the current one.
	active map[*Schema]int
}

func pick[T any](d *drawer, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d *drawer) leadsToNews(s *Schema) bool {
	if _, ok := d.below[s]; !ok {
		d.below[s] = reachable(s)
	}
	return slices.ContainsFunc(d.below[s], func(s *Schema) bool { return !d.reached[s] })
}

func (d *drawer) markReached(schemas conjunction, v any) {
	c := schemas.applyingTo(v)
	for _, s := range c {
		d.reached[s] = true
	}
	switch v := v.(type) {
	case map[string]any:
		for name, member := range v {
			d.markReached(c.member(name), member)
		}
	case []any:
		for i, item := range v {
			d.markReached(c.item(i), item)
		}
	}
}

func (d *drawer) draw(schemas conjunction) (any, bool) {
	for range retries {
		if d.effort--; d.effort < 0 || d.depth > 64 {
			break
		}
		if v := d.attempt(schemas.expand(d.chooseBranches)); schemas.accepts(v) {
			return v, true
		}
	}
	return nil, false
}

// chooseBranches favours the branches under which something is still unreached.
func (d *drawer) chooseBranches(s *Schema) (chosen []*Schema) {
	for _, branches := range [][]*Schema{s.AnyOf, s.OneOf} {
		news := slices.DeleteFunc(slices.Clone(branches), func(b *Schema) bool { return !d.leadsToNews(b) })
		if len(news) > 0 && d.IntN(4) > 0 {
			branches = news
		}
		if len(branches) > 0 {
			chosen = append(chosen, pick(d, branches...))
		}
	}
	if s.If != nil {
		chosen = append(chosen, pick(d, []*Schema{s.If, s.Then}, []*Schema{s.Else})...)
	}
	return chosen
}

// attempt builds a value that c is likely to accept.
func (d *drawer) attempt(c conjunction) any {
	for _, s := range c {
		if s.Const != nil {
			return *s.Const
		}
	}
	for _, s := range c {
		if s.Enum != nil && len(s.Enum.Values) > 0 {
			return pick(d, s.Enum.Values...)
		}
	}
	defer d.enter(c)()
	switch d.chooseKind(c) {
	case "object":
		return d.object(c)
	case "array":
		return d.array(c)
	case "string":
		return d.text(c)
	case "integer":
		return d.number(c, true)
	case "number":
		return d.number(c, false)
	case "boolean":
		return pick(d, false, true)
	default:
		return nil
	}
}

// enter keeps values finite: inside a recursion, they are as bare as may be.
func (d *drawer) enter(c conjunction) (leave func()) {
	fullness := d.fullness
	d.depth++
	for _, s := range c {
		if d.active[s]++; d.active[s] > 2 {
			d.fullness = 0
		}
	}
	return func() {
		d.depth--
		d.fullness = fullness
		for _, s := range c {
			d.active[s]--
		}
	}
}

func (d *drawer) chooseKind(c conjunction) string {
	kinds := []string{"object", "array", "string", "integer", "number", "boolean", "null"}
	typed := false
	for _, s := range c {
		if s.Types != nil {
			typed = true
			allowed := s.Types.ToStrings()
			if slices.Contains(allowed, "number") {
				allowed = append(allowed, "integer")
			}
			kinds = slices.DeleteFunc(kinds, func(kind string) bool { return !slices.Contains(allowed, kind) })
		}
	}
	switch {
	case len(kinds) == 0:
		return "null"
	case typed:
		return pick(d, kinds...)
	// A server that describes members or items and omits "type" means an object or an array.
	case d.depth == 1 || !c.freeForm(false):
		return "object"
	case len(c.item(0)) > 0:
		return "array"
	case d.IntN(4) > 0:
		return pick(d, kinds[2:]...)
	default:
		return pick(d, kinds[:2]...)
	}
}

func (d *drawer) object(c conjunction) map[string]any {
	names := map[string]bool{}
	for _, s := range c {
		for name := range s.Properties {
			names[name] = true
		}
		for _, name := range s.Required {
			names[name] = true
		}
		for _, pattern := range patterns(s) {
			names[d.matching(pattern.String())] = true
		}
		if additional(s) != nil || c.freeForm(d.depth == 1) {
			names[d.extraName(s)] = true
		}
	}
	object := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if c.requires(name) || d.Float64() < d.fullness {
			if v, ok := d.draw(c.member(name)); ok {
				object[name] = v
			}
		}
	}
	return object
}

func (d *drawer) extraName(s *Schema) string {
	if s.PropertyNames != nil {
		drawn, _ := d.draw(conjunction{s.PropertyNames})
		if name, ok := drawn.(string); ok {
			return name
		}
	}
	return pick(d, "another", "an \"odd\" key, é", "")
}

func (d *drawer) array(c conjunction) []any {
	length := 0
	if d.Float64() < d.fullness {
		length = 1 + d.IntN(2)
	}
	for _, s := range c {
		if positions, rest := items(s); len(positions) > 0 && length > 0 {
			length = len(positions)
			if rest != nil {
				length += d.IntN(3)
			}
		}
		if s.MinItems != nil {
			length = max(length, *s.MinItems)
		}
		if s.MaxItems != nil {
			length = min(length, *s.MaxItems)
		}
	}
	array := []any{}
	for i := range length {
		v, ok := d.draw(c.item(i))
		if !ok {
			break
		}
		array = append(array, v)
	}
	return array
}

package explore

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/words"
	"github.com/mcpgen/mcpgen/runtime/validate"
)

// A choice is a value for one argument. A nil value leaves the argument out.
type choice struct {
	value any
	score float64
	// origin is the same for values that are likely to fare the same, such as the ids of one listing.
	origin string
	// These are set if it was harvested.
	item   *item
	member string
}

// A proposal is the arguments of a possible call.
type proposal struct {
	args    json.RawMessage
	choices []choice // one for each parameter; nil for a call that the user wrote
	// score is that of the least convincing choice.
	score float64
}

// propose returns the best call of r that has not been made, or else the required arguments for
// which there is no value.
//
// Each argument has a few choices, best first. The candidates are the best of each, and that call
// with any one argument changed, so their number grows only with the number of arguments.
func (e *Explorer) propose(r *run) (best *proposal, missing []string) {
	ranked := make([][]choice, len(r.parameters))
	for i, p := range r.parameters {
		ranked[i] = e.rank(r, i)
		if len(ranked[i]) == 0 {
			missing = append(missing, p.name)
		}
	}
	if missing != nil {
		return nil, missing
	}
	favourites := make([]choice, len(ranked))
	for i := range ranked {
		favourites[i] = ranked[i][0]
	}
	type candidate struct {
		choices []choice
		loss    float64
	}
	candidates := []candidate{{choices: favourites}}
	for i := range ranked {
		for _, other := range ranked[i][1:] {
			choices := slices.Clone(favourites)
			choices[i] = other
			candidates = append(candidates, candidate{choices, favourites[i].score - other.score})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.loss, b.loss) })
	for _, c := range candidates {
		next := r.assemble(c.choices)
		if r.hasTried(next.args) {
			continue
		}
		r.Invalid = validate.Arguments(r.Tool, next.args)
		if r.Invalid == nil {
			return next, nil
		}
	}
	return nil, nil
}

// rank returns the few best choices for r's parameter i, in the light of r's calls so far.
func (e *Explorer) rank(r *run, i int) []choice {
	const few = 6
	choices := e.choicesFor(r, r.parameters[i])
	for k := range choices {
		c := &choices[k]
		if c.item != nil && e.proven[provenKey(r.parameters[i], c.value)] {
			c.score += 0.5
		}
		for _, a := range r.attempts {
			c.score -= setback(*c, a.choices[i], a.status)
		}
	}
	slices.SortStableFunc(choices, func(a, b choice) int { return cmp.Compare(b.score, a.score) })
	var best []choice
	seen := map[string]bool{}
	for _, c := range choices {
		if text := textOf(c.value); !seen[text] {
			seen[text] = true
			best = append(best, c)
		}
		if len(best) == few {
			break
		}
	}
	return best
}

// setback says how much the outcome of a call with an earlier choice counts against c.
func setback(c, earlier choice, status Status) float64 {
	wasAccepted := status >= Empty
	switch {
	case c.origin == "":
		return 0 // the user's, or the only one
	case wasAccepted && c.member != earlier.member:
		return 3 // the tool took a login, so it has no use for an id
	case c.origin != earlier.origin || status == Typed:
		return 0
	case wasAccepted:
		return 0.2
	default:
		return 1.5
	}
}

func provenKey(p parameter, value any) string { return p.name + "=" + textOf(value) }

func (e *Explorer) choicesFor(r *run, p parameter) []choice {
	if r.Operation.Selector == p.name && p.within == nil {
		return []choice{{value: r.Operation.Value, score: fromUser}}
	}
	var choices []choice
	for _, text := range e.Set[words.Fold(p.name)] {
		if value, fits := p.parse(text); fits {
			choices = append(choices, choice{value: value, score: fromUser})
		}
	}
	// One id cannot suit every tool, so those that refuse it go on to harvested ones.
	hasOnlyFailed := len(r.attempts) > 0 && r.count(Failed) == len(r.attempts)
	if choices != nil && (!IsGeneric(p.name) || !hasOnlyFailed) {
		return choices
	}
	choices = nil
	switch {
	case r.OnlySet && !p.required:
		return []choice{{score: fromUser}}
	case r.OnlySet && !p.isObject():
		return nil
	case !p.required:
		return e.optionalChoices(r, p, hasOnlyFailed)
	}
	for _, value := range p.offered {
		// An example may name something that this server does not have, so a harvested value can beat it.
		choices = append(choices, choice{value: value, score: fromSchema, origin: textOf(value)})
	}
	if value, ok := p.neutral(); ok && choices == nil {
		return []choice{{value: value, score: fromUser}}
	}
	if len(p.enum) > 0 || p.isObject() {
		return choices
	}
	return append(choices, e.harvest.choices(r, p)...)
}

// optionalChoices leaves an argument out, with two exceptions. A filter that can be "all" shows
// more kinds of row. And a tool that has only failed may need an id that its schema calls optional,
// as the operations of one tool often do.
func (e *Explorer) optionalChoices(r *run, p parameter, hasOnlyFailed bool) []choice {
	if slices.Contains(p.enum, any("all")) && r.count(Failed) == 0 {
		return []choice{{value: p.wrap("all"), score: fromUser}}
	}
	namesItem := attributes[words.Last(words.Stems(p.name))] != nil && !isPageNumber(p.name)
	if namesItem && hasOnlyFailed && len(p.enum) == 0 {
		return append(e.harvest.choices(r, p), choice{score: convincing})
	}
	return []choice{{score: fromUser}}
}

// assemble builds the arguments. Harvested values must belong together, so an item brings along
// the arguments of the call that returned it: a review's id goes with the number of its own pull request.
func (r *run) assemble(choices []choice) *proposal {
	values := make([]any, len(choices))
	next := &proposal{choices: choices, score: fromUser}
	for i, c := range choices {
		values[i] = c.value
		next.score = min(next.score, c.score)
	}
	for i, c := range choices {
		for k, p := range r.parameters {
			if k == i || c.item == nil || choices[k].item == nil {
				continue
			}
			if value, ok := c.item.companion(p); ok {
				values[k] = value
			}
		}
	}

	args := map[string]any{}
	for i, p := range r.parameters {
		within := args
		for _, name := range p.within {
			within, _ = within[name].(map[string]any)
		}
		if members, isObject := values[i].(map[string]any); isObject {
			values[i] = maps.Clone(members) // its own members are added next
		}
		if values[i] != nil && within != nil && within[p.name] == nil {
			within[p.name] = values[i]
		}
	}
	next.args = json.RawMessage(textOf(args))
	return next
}

// companion returns the value that p had in the call that returned the item.
func (it *item) companion(p parameter) (any, bool) {
	var args map[string]json.RawMessage
	_ = json.Unmarshal(it.from.args, &args) // arguments are always an object
	given, has := args[p.name]
	if !has {
		return nil, false
	}
	text := string(given)
	_ = json.Unmarshal(given, &text) // a string loses its quotes, and anything else stays as it is
	return p.parse(text)
}

package main

import (
	"context"
	"fmt"
)

// linearLimit is how this table reads "about ten times the cost for ten times the input".
const linearLimit = 15

// A growth builds catalogues that grow along one axis. Those of a later edition
// differ in every entry, though compatibly, so that check has work to do.
type growth struct {
	axis  string
	size  int
	tools func(n, edition int) []object
}

var growths = []growth{
	{"tools", 300, func(n, edition int) []object {
		tools := make([]object, n)
		for i := range tools {
			nested := objectSchema(object{fmt.Sprint("detail_", i): described("integer", edition)})
			tools[i] = tool(i, object{"name": described("string", edition), "options": nested})
		}
		return tools
	}},
	{"properties", 1000, func(n, edition int) []object {
		properties := object{}
		for i := range n {
			properties[fmt.Sprint("property_", i)] = described("string", edition)
		}
		return []object{tool(0, properties)}
	}},
	{"enum values", 4000, func(n, edition int) []object {
		values := make([]string, n*(1+edition))
		for i := range values {
			values[i] = fmt.Sprint("value_", i)
		}
		return []object{tool(0, object{"choice": object{"type": "string", "enum": values}})}
	}},
}

func described(kind string, edition int) object {
	return object{"type": kind, "description": fmt.Sprintf("A value, as edition %d describes it.", edition)}
}

func objectSchema(properties object) object {
	return object{"type": "object", "properties": properties}
}

func tool(i int, properties object) object {
	return object{"name": fmt.Sprint("tool_", i), "inputSchema": objectSchema(properties)}
}

// costs times generating a catalogue, and checking its next edition against it.
func (b *bench) costs(w workspace, g growth, n int) (millis [2]float64, err error) {
	var catalogs [2]string
	for edition := range catalogs {
		catalogs[edition], _, err = b.writeJSON(fmt.Sprint("edition", edition), object{"tools": g.tools(n, edition)})
		if err != nil {
			return millis, err
		}
	}
	millis[0], err = b.sample(func() (float64, error) { return w.generate(catalogs[0]) })
	if err != nil {
		return millis, err
	}
	millis[1], err = b.sample(func() (float64, error) {
		return w.millis(w.mcpgen, "check", "-o", "client", "--catalog", catalogs[1])
	})
	return millis, err
}

// scalingTable subtracts the cost of a one-entry catalogue, since start-up would flatter the ratios.
func (b *bench) scalingTable(context.Context) error {
	t := b.table("Ten times the input", "Before ms", "After ms", "Ratio", "Target")
	for _, g := range growths {
		what := fmt.Sprintf("%d %s", g.size, g.axis)
		names := [2]string{"generating " + what, "checking " + what}
		if !t.selects(names[0]) && !t.selects(names[1]) {
			continue
		}
		w, err := b.workspace()
		if err != nil {
			return err
		}
		var millis [3][2]float64
		for i, n := range []int{1, g.size, 10 * g.size} {
			millis[i], err = b.costs(w, g, n)
			if err != nil {
				return fmt.Errorf("%d %s: %w", n, g.axis, err)
			}
		}
		for i, name := range names {
			before, after := millis[1][i]-millis[0][i], millis[2][i]-millis[0][i]
			isLinear := before > 0 && after <= linearLimit*before
			t.add(name, isLinear, number(before), number(after), times(after/before), fmt.Sprint(linearLimit, "x"))
		}
	}
	return nil
}

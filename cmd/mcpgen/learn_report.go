package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/explore"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/internal/plaintext"
)

// printPlan prints what exploring would start with.
func (c *learnCommand) printPlan(e *explore.Explorer, targets []explore.Target) {
	waiting := 0
	for _, t := range targets {
		first := e.FirstCalls(t)
		for _, args := range first.Calls {
			c.printCall(t.Key, args)
		}
		if len(first.Calls) == 0 {
			c.con.printf("wait  %s: %s", plaintext.Line(t.Key), whySkipped(first))
			waiting++
		}
	}
	c.con.printf("Nothing was called. Ready: %d. Waiting for a value from a reply or from --set: %d.",
		len(targets)-waiting, waiting)
}

func (c *learnCommand) printCall(key string, args json.RawMessage) {
	c.con.printf("call  %s %s", plaintext.Line(key), c.con.secrets.Text(string(args)))
}

func whySkipped(outcome explore.Outcome) string {
	if outcome.Missing == nil && outcome.Invalid != nil {
		return outcome.Invalid.Error()
	}
	return "it needs " + someOf(outcome.Missing)
}

// printTable prints how many tools came to each end, and what would type more of them.
func (c *learnCommand) printTable(outcomes []explore.Outcome) {
	const declared = explore.Typed + 1
	keys := map[explore.Status][]string{}
	calls := 0
	for _, outcome := range outcomes {
		status := outcome.Status
		if outcome.Declared {
			status = declared
		}
		keys[status] = append(keys[status], outcome.Key)
		calls += outcome.Made
	}
	row := func(label string, status explore.Status) {
		line := fmt.Sprintf("  %-8s %4d  %s", label, len(keys[status]), someOf(keys[status]))
		c.con.printf("%s", strings.TrimRight(line, " "))
	}
	c.con.printf("After %s:", count(calls, "call"))
	row("typed", explore.Typed)
	if keys[declared] != nil {
		row("declared", declared)
	}
	row("prose", explore.Prose)
	row("empty", explore.Empty)
	row("failed", explore.Failed)
	row("skipped", explore.Skipped)
	if unlock := unlockers(outcomes); unlock != "" {
		c.con.printf("To call more of the skipped, add %s.", unlock)
	}

	// A failure may repeat a harvested value, so one is shown only when there was no harvest.
	i := slices.IndexFunc(outcomes, func(o explore.Outcome) bool { return o.Status == explore.Failed })
	switch {
	case i >= 0 && keys[explore.Typed] == nil && keys[declared] == nil:
		c.con.notef("The first failure: %v", outcomes[i].Err)
	case i >= 0:
		c.con.printf("To see why a call fails, add --verbose.")
	}
}

// unlockers returns the few --set flags that the most skipped tools need. Each tool counts for its
// commonest missing argument alone, as replies may then supply the rest.
func unlockers(outcomes []explore.Outcome) string {
	const few = 3
	skipped := slices.DeleteFunc(slices.Clone(outcomes), func(o explore.Outcome) bool {
		return o.Status != explore.Skipped || o.Declared
	})
	var hints []string
	for len(hints) < few {
		needs := map[string]int{}
		for _, outcome := range skipped {
			for _, name := range outcome.Missing {
				needs[name]++
			}
		}
		if len(needs) == 0 {
			break
		}
		worth := func(name string) int {
			if explore.IsGeneric(name) {
				return 1 // one id suits one tool
			}
			return needs[name]
		}
		best := slices.MaxFunc(slices.Sorted(maps.Keys(needs)), func(a, b string) int { return worth(a) - worth(b) })
		hints = append(hints, fmt.Sprintf("--set %s=… (%s)", plaintext.Line(best), count(needs[best], "tool")))
		skipped = slices.DeleteFunc(skipped, func(o explore.Outcome) bool { return slices.Contains(o.Missing, best) })
	}
	return strings.Join(hints, ", ")
}

// someOf lists the first few names.
func someOf(names []string) string {
	const few = 3
	text := plaintext.Line(strings.Join(names[:min(len(names), few)], ", "))
	if len(names) > few {
		text += fmt.Sprintf(" and %d more", len(names)-few)
	}
	return text
}

// printPaging prints a paginate entry for each tool that seems to page.
func (c *learnCommand) printPaging(outcomes []explore.Outcome) {
	var entries []string
	for _, outcome := range outcomes {
		p := outcome.Paging
		if p == nil {
			continue
		}
		fields := []string{"argument: " + yamlText(p.Argument)}
		for _, field := range [][2]string{{"next", p.Next}, {"items", p.Items}, {"more", p.More}} {
			if field[1] != "" {
				fields = append(fields, field[0]+": "+yamlText(field[1]))
			}
		}
		if p.First != nil {
			fields = append(fields, fmt.Sprintf("first: %d", *p.First))
		}
		entries = append(entries, fmt.Sprintf("  %s: {%s}", yamlText(p.Tool), strings.Join(fields, ", ")))
	}
	if entries != nil {
		c.con.printf("These tools seem to page. For an iterator over all pages, paste an entry into %s:",
			c.folder.Path(project.ConfigFile))
		c.con.printf("\npaginate:\n%s\n", strings.Join(entries, "\n"))
	}
}

var plainYAML = regexp.MustCompile(`^[A-Za-z_][\w.-]*(:[\w.-]+)?$`)

func yamlText(text string) string {
	if plainYAML.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

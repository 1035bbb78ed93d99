package drift_test

import (
	"regexp"
	"testing"

	"github.com/mcpgen/mcpgen/internal/drift/drifttest"
	"github.com/mcpgen/mcpgen/introspect"
)

var claimsABreak = regexp.MustCompile(`^removed|^type changed|(optional|required|nullable|null), which changes its Go type|Go name`)

// TestOldCallersCompile builds the breaking cases too: a line that speaks of Go
// must be borne out, which also shows that the callers are able to fail.
func TestOldCallersCompile(t *testing.T) {
	cases := readChanges(t)
	var upgrades []drifttest.Upgrade
	for _, c := range cases {
		upgrades = append(upgrades, drifttest.Upgrade{Before: c.before, After: c.after})
	}
	for i, outcome := range drifttest.Compile(t, upgrades) {
		c, fails := cases[i], outcome.Complaints != ""
		if fails != (outcome.Losses != nil) {
			t.Errorf("%s: the exports lost are %v, but the compiler says %q", c.name, outcome.Losses, outcome.Complaints)
		}
		if c.class != "breaking" && fails {
			t.Errorf("%s is classed %s, but the compiler says %q", c.name, c.class, outcome.Complaints)
		}
		for _, found := range introspect.Compare(c.before, c.after) {
			if claimsABreak.MatchString(found.What) && !fails {
				t.Errorf("%s: old callers compile, despite %q", c.name, found)
			}
		}
	}
}

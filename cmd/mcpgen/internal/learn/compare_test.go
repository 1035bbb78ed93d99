package learn

import (
	"fmt"
	"strings"
	"testing"
)

func TestCompare(t *testing.T) {
	const row = `{"id":1,"at":"2024-03-01T10:00:00Z","user":{"login":"a"},"tags":["a"]}`
	o := teachOne(t, NewOutputs(), "["+row+","+strings.Replace(row, `"id"`, `"note":"x","id"`, 1)+"]")
	changed := func(from, to string) string { return "[" + strings.Replace(row, from, to, 1) + "]" }
	for reply, want := range map[string]string{
		"[" + row + "]":          "",
		row:                      "",
		`[]`:                     "",
		changed(`["a"]`, `null`): "",
		changed(`"login"`, `"handle"`): "breaking output[].user.login: was always there, and is gone; " +
			"additive output[].user.handle: added",
		changed(`1`, `"1"`):              "breaking output[].id: type changed from integer to string",
		changed(`1`, `1.5`):              "breaking output[].id: type changed from integer to number",
		changed(`2024-03-01T`, ``):       "breaking output[].at: type changed from date-time to string",
		changed(`"id"`, `"note":3,"id"`): "breaking output[].note: type changed from string to integer",
		changed(`{"login":"a"}`, `null`): "breaking output[].user: was never null, and is null in 1 of 1",
		changed(`{"id":1,`, row+`,{`):    "breaking output[].id: was always there, and is gone from 1 of 2",
		`{"items":[]}`:                   "breaking output: type changed from array to object",
	} {
		var lines []string
		for _, change := range o.Compare("get", read(t, NewOutputs(), "get", "", reply)) {
			lines = append(lines, fmt.Sprintf("%s %s: %s", change.Class, change.Path, change.What))
		}
		if got := strings.Join(lines, "; "); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", reply, got, want)
		}
	}
}

func TestALoneRowThatIsAMapIsNoChange(t *testing.T) {
	o := teachOne(t, NewOutputs(), `[{"2024-01":1},{"2024-02":2}]`)
	if changes := o.Compare("get", read(t, o, "get", "", `{"2024-03":3}`)); changes != nil {
		t.Errorf("got %v", changes)
	}
}

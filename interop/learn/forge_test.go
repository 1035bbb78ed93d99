package learn

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
)

// TestForge learns a whole real server in one command, and uses the client on a second one. The first
// has a user and a repository whose names are also members in its replies.
func TestForge(t *testing.T) {
	const (
		leastTyped    = 110
		mostCalls     = 600
		leastInFields = 0.95
	)
	forge, other := referee.StartForge(t, "pull", "website"), referee.StartForge(t, "zenith", "gears")
	module := referee.NewModule(t)
	source := slices.Concat([]string{"--set", "owner=pull", "--set", "repo=website", "-o", "forge", "--"}, forge.Command)
	printed := module.Mcpgen(t, slices.Concat([]string{"learn", "--all"}, source)...)

	calls := forge.Calls(t)
	for _, call := range calls {
		if !strings.HasPrefix(call, "GET ") {
			t.Errorf("learn made the call %q", call)
		}
	}
	stored, err := os.ReadFile(filepath.Join(module.Dir, "forge", "outputs.json"))
	referee.Check(t, err)
	var outputs struct {
		Tools map[string]any
		Defs  map[string]any `json:"$defs"`
	}
	referee.Check(t, json.Unmarshal(stored, &outputs))
	t.Logf("%d tools typed in %d calls", len(outputs.Tools), len(calls))
	if len(outputs.Tools) < leastTyped || len(calls) > mostCalls {
		t.Errorf("want at least %d tools in at most %d calls", leastTyped, mostCalls)
	}
	data := regexp.MustCompile(`(?i)pull-org|loose|clunk|tighten|example\.com|127\.0|"(main|fix|bug|site)"|\d{4}`)
	if found := data.FindAll(stored, -1); found != nil {
		t.Errorf("outputs.json holds data: %q", found)
	}
	for _, name := range []string{"User", "Issue", "Comment", "Label", "PullRequest", "Repository", "TrackedTime"} {
		if outputs.Defs[name] == nil {
			t.Errorf("there is no record called %s", name)
		}
	}

	t.Run("other names give the same types", func(t *testing.T) {
		flags := []string{"learn", "--all", "--set", "owner=zenith", "--set", "repo=gears", "-o", "other", "--"}
		module.Mcpgen(t, slices.Concat(flags, other.Command)...)
		theirs, err := os.ReadFile(filepath.Join(module.Dir, "other", "outputs.json"))
		referee.Check(t, err)
		if diff := cmp.Diff(string(stored), string(theirs)); diff != "" {
			t.Error(diff)
		}
	})

	t.Run("check finds no drift", func(t *testing.T) {
		t.Log(module.Mcpgen(t, slices.Concat([]string{"check", "--learned"}, source)...))
	})

	t.Run("the paginate entries generate", func(t *testing.T) {
		entries := regexp.MustCompile(`(?m)^paginate:\n(  .*\n)+`).FindString(printed)
		if !strings.Contains(entries, "  issue_list_issues: {argument: page, first: 1}\n") {
			t.Errorf("learn printed:\n%s", printed)
		}
		referee.Check(t, module.Write("forge/mcpgen.yaml", []byte(entries)))
		module.Mcpgen(t, "-o", "forge")
	})

	t.Run("replies that it never saw", func(t *testing.T) {
		referee.Check(t, os.CopyFS(module.Dir, os.DirFS("testdata/unseen")))
		var got struct {
			Tools, Replies, Values, InFields int
			Errors                           []string
		}
		printed := module.Go(t, slices.Concat([]string{"run", ".", "zenith", "gears"}, other.Command)...)
		referee.Check(t, json.Unmarshal([]byte(printed), &got))
		share := float64(got.InFields) / float64(got.Values)
		t.Logf("%d replies of %d tools had %d values, %.2f%% of them in fields", got.Replies, got.Tools, got.Values, 100*share)
		if got.Tools < leastTyped || share < leastInFields || got.Errors != nil {
			t.Errorf("want %d tools, %v of the values in fields, and no error; the errors are:\n%s",
				leastTyped, leastInFields, strings.Join(got.Errors, "\n"))
		}
	})
}

package learn

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const (
	user  = `{"id":1,"login":"a"}`
	issue = `{"number":1,"title":"a","user":` + user + `,"assignees":[` + user + `],"labels":[{"id":1,"name":"b"}]}`
	pull  = `{"number":1,"draft":true,"mergeable":false,"author":` + user + `}`
)

var trackerReplies = map[string][]string{
	"get_me":                  {user},
	"issue_read:get":          {issue},
	"list_issues":             {`{"total":1,"items":[` + issue + `]}`},
	"repo_get_pull_request":   {pull},
	"repo_list_pull_requests": {`{"total":1,"items":[` + pull + `]}`},
	"list_teams":              {`[{"id":1,"name":"b"}]`},
}

func TestSharedRecordsGetNames(t *testing.T) {
	o := teach(t, NewOutputs(), trackerReplies)
	if got, want := sortedKeys(o.defs), []string{"Issue", "Label", "PullRequest", "Team", "User"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	want := `{"$defs":{"PullRequest":{"properties":{"author":{"$ref":"#/$defs/User"},"draft":{"type":"boolean"},` +
		`"mergeable":{"type":"boolean"},"number":{"type":"integer"}},"type":"object",` +
		`"x-always":["author","draft","mergeable","number"]},` +
		`"User":{"properties":{"id":{"type":"integer"},"login":{"type":"string"}},"type":"object",` +
		`"x-always":["id","login"]}},"$ref":"#/$defs/PullRequest"}`
	if diff := cmp.Diff(want, string(o.Schemas()["repo_get_pull_request"])); diff != "" {
		t.Error(diff)
	}
}

func TestRecordsAreSharedAcrossRuns(t *testing.T) {
	o := NewOutputs()
	for _, tool := range sortedKeys(trackerReplies) {
		o = teach(t, o, map[string][]string{tool: trackerReplies[tool]})
	}
	if diff := cmp.Diff(text(t, teach(t, NewOutputs(), trackerReplies)), text(t, o)); diff != "" {
		t.Error(diff)
	}
}

func TestAFullRecordKeepsItsPlainMembers(t *testing.T) {
	o := teach(t, NewOutputs(), map[string][]string{
		"get_user":   {`{"id":1,"login":"a","bio":"b","followers":2,"company":"c"}`},
		"list_users": {"[" + user + "]"},
	})
	want := ". User; .bio string; .company string; .followers integer; .id integer; .login string"
	if got := outline(o, "get_user"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestATakenNameIsQualified(t *testing.T) {
	const inner = `{"message":"a","verified":true}`
	const commit = `{"sha":"a","parents":1,"commit":` + inner + `}`
	o := teach(t, NewOutputs(), map[string][]string{
		"get_commit": {commit}, "list_commits": {"[" + commit + "]"}, "search_commits": {"[" + commit + "]"},
		"get_branch": {`{"name":"a","commit":` + inner + `}`},
	})
	if got, want := sortedKeys(o.defs), []string{"BranchCommit", "Commit"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAThinCopyDoesNotCostARecordItsPlainMembers(t *testing.T) {
	const comment = `{"id":1,"body":"a","url":"b","user":%s}`
	for _, feed := range []string{"get_feed", "show_feed"} { // learned before the comments, and after
		o := teach(t, NewOutputs(), map[string][]string{
			feed:            {`{"comment":` + fmt.Sprintf(comment, "null") + `}`},
			"list_comments": {"[" + fmt.Sprintf(comment, user) + "]"},
		})
		if got := outline(o, "list_comments"); !strings.Contains(got, ".[] Comment;") || strings.Contains(got, "?") {
			t.Errorf("with %s: %s", feed, got)
		}
	}
}

func TestNamesThatSuitAllTheUses(t *testing.T) {
	const person, entry = `{"accountId":"a","displayName":"b"}`, `[{"id":1,"seconds":2}]`
	o := teach(t, NewOutputs(), map[string][]string{
		"get_ticket":          {`{"assignee":` + person + `,"reporter":` + person + `}`},
		"issue_tracked_times": {entry},
		"user_tracked_times":  {entry},
	})
	if got, want := sortedKeys(o.defs), []string{"TrackedTime", "User"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

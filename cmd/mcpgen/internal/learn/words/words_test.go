package words

import (
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for name, want := range map[string]string{
		"htmlURL": "html url", "HTTPStatus": "http status", "userIDs": "user ids", "issue_read:get": "issue read get",
		"sha256Sum": "sha256 sum", "bewölktHeute": "bewölkt heute", "@odata.count": "odata count", "": "",
	} {
		if got := strings.Join(Split(name), " "); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}

func TestToolNoun(t *testing.T) {
	for _, tc := range []struct {
		tool, noun string
		lists      bool
	}{
		{"repo_list_pull_requests", "pull request", true},
		{"get_pull_request_by_base_head", "pull request", false},
		{"issue_read:get", "issue", false},
		{"issue_read:get_comments", "comment", true},
		{"getAllStatuses", "status", true},
		{"branches.list", "branch", true},
		{"get_me", "user", false},
		{"search", "", true},
	} {
		noun := strings.Join(ToolNoun(tc.tool), " ")
		if noun != tc.noun || Lists(tc.tool) != tc.lists {
			t.Errorf("%s: got %q and %v, want %q and %v", tc.tool, noun, Lists(tc.tool), tc.noun, tc.lists)
		}
	}
}

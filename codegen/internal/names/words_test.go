package names

import (
	"strings"
	"testing"
)

func TestPart(t *testing.T) {
	for text, want := range map[string]string{
		"html_url": "HTMLURL", "userId": "UserID", "userIDs": "UserIDs", "HTMLPage": "HTMLPage", "IN_PROGRESS": "InProgress",
		"sha256": "SHA256", "IPv4Address": "IPv4Address", "get-v2.1": "GetV2_1", "cafe\u0301": "Café", "привет мир": "ПриветМир",
		">=": "GreaterEqual", "": "Empty", "👍": "U1f44d", strings.Repeat("long ", 99): strings.Repeat("Long", 16),
	} {
		if got := goName(text); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestSingular(t *testing.T) {
	for name, want := range map[string]string{
		"Categories": "Category", "Children": "Child", "UserIDs": "UserID", "Statuses": "Status", "Addresses": "Address",
		"Status": "", "Data": "", "Series": "", "S": "",
	} {
		if got := singular(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

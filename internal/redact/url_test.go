package redact

import (
	"cmp"
	"testing"
)

func TestURL(t *testing.T) {
	for raw, want := range map[string]string{
		"https://me:hunter2@host/mcp?key=abc#frag":    "https://host/mcp",
		"https://host/@scope/mcp":                     "https://host/@scope/mcp",
		"https://host:8443/@scope/mcp":                "https://host:8443/@scope/mcp",
		"http://[::1]:80/@scope":                      "http://[::1]:80/@scope",
		"http://me:hun%zzter@host:bad/mcp?key=abc":    "http://host:bad/mcp",
		"postgres://me:hun#ter@host/db":               "postgres://host/db",
		"me:hunter2@host/mcp?key=abc":                 "host/mcp",
		"host/mcp?mail=a@b":                           "",
		"wss://host/s/abcdefghij0123456789abcdef/mcp": "wss://host/s/[redacted]/mcp",
		"jdbc:sqlserver://h;password=hunter2;a=b":     "jdbc:sqlserver://h;password=[redacted];a=b",
		"git://repo/0123456789abcdef0123456789":       "git://repo/0123456789abcdef0123456789",
	} {
		if got := URL(raw); got != want {
			t.Errorf("URL(%q) = %q, want %q", raw, got, want)
		}
	}
}

func TestURI(t *testing.T) {
	for uri, want := range map[string]string{
		"repo://x?github_token=abc&ref=main":                     "repo://x?ref=main",
		"repo://x?githubToken=abc{&page}":                        "repo://x{?page}",
		"ssh://h?passphrase=abc#top":                             "ssh://h#top",
		"https://h/cb#access_token=abc":                          "https://h/cb",
		"postgres://u:p#w/1@h/db":                                "postgres://h/db",
		"mongodb://u:pw@h1:27017,h2/db":                          "mongodb://h1:27017,h2/db",
		"postgres://u:pw@h/users/ann@example.com":                "postgres://h/users/ann@example.com",
		"jdbc:sqlserver://h;password=pw;user=sa":                 "jdbc:sqlserver://h;user=sa",
		"maps://x?maps_key=abcdefghij0123456789":                 "maps://x",
		"kv://get?key=abcdefghij0123456789":                      "",
		"db://h:5432/users/ann@example.com":                      "",
		"git://repo:main/file@v1":                                "",
		"list://x?next_page_token=abc&max_tokens=5&token_type=a": "",
		"https://h/cb#page=2&access_token=abc":                   "https://h/cb#page=2",
		"jdbc:oracle:thin:scott/pw123@db:1521/x":                 "jdbc:oracle:thin:scott@db:1521/x",
		"app:p@w123@tcp(db:3306)/shop":                           "app@tcp(db:3306)/shop",
		"app:{password}@tcp(db:3306)/shop":                       "",
		"ftp://h?pass=pw123456":                                  "ftp://h",
		"render://scene?pass=2":                                  "",
		"mailto:ann@example.com":                                 "",
	} {
		if got, want := URI(uri), cmp.Or(want, uri); got != want {
			t.Errorf("URI(%q) = %q, want %q", uri, got, want)
		}
	}
}

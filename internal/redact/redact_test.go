package redact

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestURL(t *testing.T) {
	for raw, want := range map[string]string{
		"https://me:hunter2@host/mcp?key=abc#frag": "https://host/mcp",
		"https://host/@scope/mcp":                  "https://host/@scope/mcp",
		"http://me:hun%zzter@host:bad/mcp?key=abc": "http://host:bad/mcp",
		"me:hunter2@host/mcp?key=abc":              "host/mcp",
		"host/mcp?mail=a@b":                        "",
	} {
		if got := URL(raw); got != want {
			t.Errorf("URL(%q) = %q, want %q", raw, got, want)
		}
	}
}

func TestSetMasksEverySpelling(t *testing.T) {
	var s Set
	s.Add("Bearer token-one", `pa"ss/word`, "true", "token-one-longer")
	s.AddURL("postgres://app:db-password@host/db?sslkey=query-secret")
	s.AddRotating("rotating-1")
	got := s.Text(`token-one token-one-longer pa\"ss/word pa%22ss%2Fword true db-password query-secret rotating-1`)
	if want := "[redacted] [redacted] [redacted] [redacted] true [redacted] [redacted] [redacted]"; got != want {
		t.Errorf("got %q", got)
	}
	err := s.Error(fmt.Errorf("sent token-one: %w", io.EOF))
	if err.Error() != "sent [redacted]: EOF" || !errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}

func TestNamesSecret(t *testing.T) {
	for name, want := range map[string]bool{
		"API_KEY": true, "GITHUB_PAT": true, "--pass": true, "sig": true, "MYSQL_PWD": true,
		"PATH": false, "PWD": false, "--bypass": false, "COMPAT": false,
	} {
		if got := NamesSecret(name); got != want {
			t.Errorf("NamesSecret(%q) = %v", name, got)
		}
	}
}

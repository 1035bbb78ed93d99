package nearest_test

import (
	"testing"

	"github.com/mcpgen/mcpgen/internal/nearest"
)

func TestName(t *testing.T) {
	names := []string{"read_file", "read_files", "search"}
	for typed, want := range map[string]string{"ReadFile": "read_file", "read-files": "read_files", "serach": "search", "delete": ""} {
		if got, ok := nearest.Name(typed, names); got != want || ok != (want != "") {
			t.Errorf("%s: got %q, %v; want %q", typed, got, ok, want)
		}
	}
}

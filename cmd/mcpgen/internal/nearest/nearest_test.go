package nearest_test

import (
	"testing"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/nearest"
)

func TestName(t *testing.T) {
	names := []string{"read_file", "read_files", "search"}
	for typed, want := range map[string]string{"ReadFile": "read_file", "read-files": "read_files", "serach": "search", "delete": ""} {
		if got, ok := nearest.Name(typed, names); got != want || ok != (want != "") {
			t.Errorf("%s: got %q, %v; want %q", typed, got, ok, want)
		}
	}
}

func TestIsSlip(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"dry_run", "dryRun"}: true, {"ID", "id"}: true, {"limt", "limit"}: true,
		{"tags", "page"}: false, {"x", "y"}: false, {"min", "max"}: false,
	} {
		if got := nearest.IsSlip(pair[0], pair[1]); got != want {
			t.Errorf("%q: got %v", pair, got)
		}
	}
}

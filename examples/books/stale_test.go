package books_test

import (
	"os/exec"
	"testing"
)

func TestClientIsNotStale(t *testing.T) {
	check := exec.CommandContext(t.Context(), "go", "tool", "mcpgen", "check", "--fail-on", "docs", "-o", ".", "--", "go", "run", "../bookshop")
	if output, err := check.CombinedOutput(); err != nil {
		t.Errorf("%v; run go generate ./examples/...\n%s", err, output)
	}
}

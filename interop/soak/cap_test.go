package soak_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
)

// The runtime's own test counts allocations. Here the kernel enforces the limit.
func TestHostileSizesUnderAMemoryCap(t *testing.T) {
	capped := filepath.Join(t.TempDir(), "capped")
	referee.Check(t, os.WriteFile(capped, []byte("#!/bin/sh\nulimit -d 524288 && exec \"$@\"\n"), 0o700))
	tests := exec.CommandContext(t.Context(), "go", "test", "-count=1", "-v", "-exec", capped, "-run", "^TestHostileSizes$", "./runtime")
	tests.Dir = referee.Root(t)
	out, err := tests.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "--- PASS: TestHostileSizes/endless_line/stdio") {
		t.Errorf("under a cap of 512 MiB: %v\n%.8000s", err, out)
	}
}

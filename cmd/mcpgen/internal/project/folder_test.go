package project

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/codegen"
)

func TestABrokenLinkDoesNotPassForNoFile(t *testing.T) {
	for _, name := range []string{ConfigFile, OutputsFile, codegen.LockFile} {
		dir := t.TempDir()
		if err := os.Symlink("moved", filepath.Join(dir, name)); err != nil {
			t.Skip(err)
		}
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), name+" is a link to moved") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

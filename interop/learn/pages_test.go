package learn

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
)

// The command finds the fields of bound types in the user's own source, which the golden cases cannot show.
func TestPagesOfBoundTypes(t *testing.T) {
	module := referee.NewModule(t)
	referee.Check(t, os.CopyFS(module.Dir, os.DirFS("testdata/pages")))
	module.Mcpgen(t, "--catalog", "tools.json", "--fake", "-o", "shop")

	const want = `users: ann bob cy
rows: 0 1 2 3 4
tags: t1 t2, then cannot reach the last page: a page repeats an earlier one; check the paginate entry in mcpgen.yaml
`
	if diff := cmp.Diff(want, module.Go(t, "run", ".")); diff != "" {
		t.Error(diff)
	}
}

package main

import (
	"context"
	_ "embed"
	"os"
	"path/filepath"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
)

// linkSlack is how much larger than with a one-tool client the program may be.
const linkSlack = 1.01

var (
	//go:embed testdata/onetool/main.go
	oneToolProgram []byte
	//go:embed testdata/onetoolsdk/main.go
	oneToolSDKProgram []byte
)

func (w workspace) binarySize(program []byte) (float64, error) {
	if err := w.Write("main.go", program); err != nil {
		return 0, err
	}
	if _, err := w.Run("go", "build", "-o", "program", "."); err != nil {
		return 0, err
	}
	info, err := os.Stat(filepath.Join(w.Dir, "program"))
	if err != nil {
		return 0, err
	}
	return float64(info.Size()), nil
}

func (b *bench) sizeTable(context.Context) error {
	const name = "calling one tool"
	t := b.table("Program size, kB", "1,006-tool client", "1-tool client", "Go SDK", "Target")
	if !t.selects(name) {
		return nil
	}
	catalog, err := referee.FindShared("corpus", largestCatalog)
	if err != nil {
		return err
	}
	w, err := b.workspace()
	if err != nil {
		return err
	}
	var sizes [2]float64
	for i, flags := range [][]string{nil, {"--include", "gitlab_issue_get"}} {
		if _, err := w.generate(catalog, flags...); err != nil {
			return err
		}
		sizes[i], err = w.binarySize(oneToolProgram)
		if err != nil {
			return err
		}
	}
	sdk, err := w.binarySize(oneToolSDKProgram)
	if err != nil {
		return err
	}
	t.add(name, sizes[0] <= linkSlack*sizes[1],
		number(sizes[0]/1e3), number(sizes[1]/1e3), number(sdk/1e3), times(linkSlack))
	return nil
}

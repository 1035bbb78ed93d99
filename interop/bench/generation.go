package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
)

// mediumCatalog is the largest of the corpus's catalogues with about 30 tools.
const mediumCatalog = "serena.json"

// A workspace is a scratch module in which the real command is timed, start-up and files included.
type workspace struct {
	*referee.Module
	mcpgen string
}

func (b *bench) workspace() (workspace, error) {
	mcpgen, err := referee.BuildMcpgen()
	if err != nil {
		return workspace{}, err
	}
	dir, err := os.MkdirTemp(b.tempDir, "module")
	if err != nil {
		return workspace{}, err
	}
	module, err := referee.InitModule(dir)
	return workspace{module, mcpgen}, err
}

func (w workspace) millis(argv ...string) (float64, error) {
	start := time.Now()
	_, err := w.Run(argv...)
	return time.Since(start).Seconds() * 1e3, err
}

// generate writes the package "client" afresh.
func (w workspace) generate(catalog string, flags ...string) (millis float64, err error) {
	if err := os.RemoveAll(filepath.Join(w.Dir, "client")); err != nil {
		return 0, err
	}
	return w.millis(append([]string{w.mcpgen, "--catalog", catalog, "-o", "client"}, flags...)...)
}

// compileCold starts from an empty build cache, so it compiles the standard library and the runtime too.
func (w workspace) compileCold(catalog string) (millis float64, err error) {
	if _, err := w.generate(catalog); err != nil {
		return 0, err
	}
	if _, err := w.Run("go", "list", "-deps", "./client"); err != nil { // Downloads are not timed.
		return 0, err
	}
	return w.millis(referee.WithEnv([]string{"go", "build", "./client"}, "GOCACHE="+filepath.Join(w.Dir, ".cache"))...)
}

func (b *bench) generationTable(context.Context) error {
	t := b.table("Generation", "ms", "Target ms")
	generate := func(w workspace, catalog string) (float64, error) {
		return b.sample(func() (float64, error) { return w.generate(catalog) })
	}
	for _, r := range []struct {
		name, catalog string
		measure       func(workspace, string) (float64, error)
		target        float64
	}{
		{"generating 29 tools", mediumCatalog, generate, 100},
		{"generating 1,006 tools", largestCatalog, generate, 2000},
		{"compiling 1,006 tools, empty cache", largestCatalog, workspace.compileCold, 60_000},
	} {
		if !t.selects(r.name) {
			continue
		}
		catalog, err := referee.FindShared("corpus", r.catalog)
		if err != nil {
			return err
		}
		w, err := b.workspace()
		if err != nil {
			return err
		}
		millis, err := r.measure(w, catalog)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		t.add(r.name, millis <= r.target, number(millis), number(r.target))
	}
	return nil
}

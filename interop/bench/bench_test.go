package main

import (
	"errors"
	"io"
	"regexp"
	"testing"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
)

func TestClientIsCurrent(t *testing.T) {
	here := referee.Module{Dir: "."}
	here.Mcpgen(t, "check", "-o", "shop", "--catalog", "shop/catalog.json")
}

// Times are not judged here: the rows must run, and every client must get the right result.
func TestEveryCallRowRuns(t *testing.T) {
	b := bench{out: io.Discard, rounds: 1, rows: regexp.MustCompile("^(JSON as text|Structured|Other work):")}
	referee.Check(t, b.run(t.Context()))
	if want := len(textRows) + len(structuredRows) + len(otherRows); b.measured != want {
		t.Errorf("measured %d rows, want %d", b.measured, want)
	}
}

func TestAWrongResultFailsEveryClient(t *testing.T) {
	b := bench{root: referee.Root(t), tempDir: t.TempDir(), rounds: 1}
	referee.Check(t, b.buildCanned())
	wrongPrice := func() workload {
		w, items := typedItems(3), itemsOf(3)
		items.Items[2].Price++
		w.result = func() (object, error) { return structuredResult(items) }
		return w
	}
	for _, c := range clients {
		if _, err := b.race(t.Context(), row{work: wrongPrice}, []client{c}); !errors.Is(err, errWrongResult) {
			t.Errorf("%s: got %v, want %v", c.name, err, errWrongResult)
		}
	}
}

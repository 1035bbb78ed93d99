package main

import (
	"context"
	"slices"
	"testing"

	"github.com/mcpgen/mcpgen/examples/triage/tracker"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/replay"
)

func TestTriage(t *testing.T) {
	connect := func(ctx context.Context) (runtime.Caller, error) { return runtime.Connect(ctx, server) }
	c := tracker.New(replay.Open(t, "testdata/triage.json", connect))

	got, err := triage(t.Context(), c, "garden")
	want := []string{"#2 Plant more thyme: neighbour is waiting", "#3 The gate squeaks: visitor is waiting"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

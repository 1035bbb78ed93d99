package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/explore"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
)

// checkLearned calls the read-only tools that have a learned output, as "learn --all" would, and
// compares their replies with it. It warns of the outputs that it could not compare, and fails if
// that is all of them.
func checkLearned(
	ctx context.Context, con *console, src *source, folder *project.Folder, set []string,
) ([]introspect.Change, error) {
	if len(folder.Outputs) == 0 {
		return nil, nil
	}
	catalog, err := folder.Catalog()
	if err != nil {
		return nil, err
	}
	client, err := newLearningClient(folder, catalog)
	if err != nil {
		return nil, err
	}
	e, err := client.explorer(src, set)
	if err != nil {
		return nil, err
	}
	e.Read = func(key string, tool runtime.Tool, args json.RawMessage, result *runtime.ToolResult) (learn.Sample, error) {
		sample, err := folder.Learned.Read(key, tool, args, result)
		if err != nil {
			// A reply with none of the learned members passes for a failure, and here it is what we look for.
			return learn.NewOutputs().Read(key, tool, args, result)
		}
		return sample, nil
	}
	// Declared tools are called too, since their replies may hold the ids that the others need.
	uncompared := map[string]bool{}
	var targets []explore.Target
	for _, t := range client.targets {
		isLearned := folder.Outputs[t.Key] != nil && !t.Declared
		if isLearned {
			uncompared[t.Key] = true
		}
		if t.Tool.ReadOnly() && (isLearned || t.Declared) {
			targets = append(targets, t)
		}
	}
	outcomes, err := exploreServer(ctx, src, e, targets)
	if err := cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}

	var changes []introspect.Change
	var obstacle error
	compared := 0
	for _, outcome := range outcomes {
		if outcome.Declared {
			continue
		}
		found, err := compareOutcome(folder, outcome)
		if err != nil {
			obstacle = fmt.Errorf("tool %q: %w", outcome.Key, err)
			continue
		}
		delete(uncompared, outcome.Key)
		compared++
		for _, change := range found {
			change.Kind, change.Name, change.Operation = "tool", outcome.Tool.Name, outcome.Operation.Value
			changes = append(changes, change)
		}
	}
	const remedy = `give the values that learn had, with --set or under "learn" in ` + project.ConfigFile
	if compared == 0 && obstacle != nil {
		return nil, fmt.Errorf("no learned output could be compared; %w; %s", obstacle, remedy)
	}
	if len(uncompared) > 0 {
		con.warnf("%s not compared (%s): only read-only tools are called, and these gave no reply; %s",
			count(len(uncompared), "learned output"), someOf(slices.Sorted(maps.Keys(uncompared))), remedy)
	}
	return changes, nil
}

// compareOutcome fails if a tool's calls gave nothing to compare.
func compareOutcome(folder *project.Folder, outcome explore.Outcome) ([]introspect.Change, error) {
	switch outcome.Status {
	case explore.Skipped:
		return nil, errors.New(whySkipped(outcome))
	case explore.Failed:
		return nil, outcome.Err
	case explore.Prose:
		return []introspect.Change{{Class: introspect.Breaking, Path: "output", What: "was JSON, and is now prose"}}, nil
	}
	changes := folder.Learned.Compare(outcome.Key, outcome.Samples)
	if outcome.Status == explore.Empty && changes == nil {
		return nil, errors.New("its replies were empty")
	}
	return changes, nil
}

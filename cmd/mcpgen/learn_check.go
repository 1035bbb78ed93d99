package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/explore"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/introspect"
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
	e.Read = folder.Learned.ReadChanged
	uncompared := maps.Clone(folder.Outputs)
	var targets []explore.Target
	for _, t := range client.targets {
		// Declared tools are called too, since their replies may hold the ids that the others need.
		isOfUse := folder.Outputs[t.Key] != nil || t.Declared
		if t.Tool.ReadOnly() && isOfUse {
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
			delete(uncompared, outcome.Key)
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
		con.warnf("%s not compared (%s): a tool must be marked read-only, and give a reply; %s",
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
		change := introspect.Change{Class: introspect.Breaking, Path: "output", What: "was JSON, and is now prose"}
		return []introspect.Change{change}, nil
	}
	changes := folder.Learned.Compare(outcome.Key, outcome.Samples)
	if outcome.Status == explore.Empty && changes == nil {
		return nil, errors.New("its replies were empty")
	}
	return changes, nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/explore"
	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/runtime"
)

// learnMany explores the tools of --all, of the operands, or of mcpgen.yaml. A tool that goes wrong
// is left out, and the rest are saved.
func (c *learnCommand) learnMany(ctx context.Context, names []string) error {
	targets, err := c.choose(names)
	if err != nil {
		return err
	}
	e, err := c.client.explorer(c.src, c.set)
	if err != nil {
		return err
	}
	if c.dryRun {
		c.printPlan(e, targets)
		return nil
	}
	var unmarked []string
	for _, t := range targets {
		if !t.Tool.ReadOnly() {
			unmarked = append(unmarked, t.Key)
		}
	}
	if err := c.confirm(ctx, unmarked, "a few calls to each"); err != nil {
		return err
	}

	e.FindsPaging = func(key string) bool {
		return !slices.ContainsFunc(c.client.config.Paginate, func(p codegen.Pagination) bool { return p.Tool == key })
	}
	outcomes, err := exploreServer(ctx, c.src, e, targets)
	if err != nil {
		return err
	}
	samples := map[string][]learn.Sample{}
	for _, outcome := range outcomes {
		if outcome.Declared {
			c.declaredSamples = append(c.declaredSamples, outcome.Samples...)
		} else if outcome.Status == explore.Typed {
			samples[outcome.Key] = outcome.Samples
		}
	}
	interrupted := ctx.Err()
	if interrupted != nil && len(samples) == 0 {
		return interrupted
	}
	// Ctrl-C ends the calls, and keeps what they taught.
	if err := c.save(context.WithoutCancel(ctx), samples, func() { c.printPaging(outcomes) }); err != nil {
		return err
	}
	c.printTable(outcomes)
	return interrupted
}

// choose returns the targets to explore, in the catalogue's order.
func (c *learnCommand) choose(names []string) ([]explore.Target, error) {
	if c.all {
		mayWrite := func(t explore.Target) bool { return !t.Tool.ReadOnly() }
		targets := slices.DeleteFunc(slices.Clone(c.client.targets), mayWrite)
		if len(targets) == 0 {
			return nil, errors.New("no tool of this client is marked read-only, so --all calls none; " +
				"name those that only read, as in: mcpgen learn 'get_*' 'list_*' --yes")
		}
		return targets, nil
	}

	chosen := map[string]bool{}
	var patterns []codegen.Pattern
	for _, name := range names {
		patterns = append(patterns, codegen.Pattern{Glob: name, Where: "learn"})
	}
	if len(names) == 0 {
		patterns = c.folder.Config.Learn.Tools
		for _, t := range c.client.targets {
			chosen[t.Key] = t.Calls != nil
		}
	}
	for _, pattern := range patterns {
		if err := c.match(pattern, chosen); err != nil {
			return nil, fmt.Errorf("%s: %w", pattern.Where, err)
		}
	}
	return slices.DeleteFunc(slices.Clone(c.client.targets), func(t explore.Target) bool { return !chosen[t.Key] }), nil
}

// match adds the targets that a name or a glob stands for to chosen. As ids from other replies will
// be passed to them, it passes over those that are likely to write, unless their calls are written out.
func (c *learnCommand) match(pattern codegen.Pattern, chosen map[string]bool) error {
	if !isGlob(pattern.Glob) {
		if _, err := c.client.lookUp(pattern.Glob); err != nil {
			return err
		}
	}
	filter := codegen.Config{Include: []codegen.Pattern{pattern}}
	// Some frameworks mark every tool as writing unless told otherwise, so such marks alone say nothing.
	hasHints := slices.ContainsFunc(c.client.catalog.Tools, runtime.Tool.ReadOnly)
	var passedOver []string
	matched := 0
	for _, t := range c.client.targets {
		if !filter.Keeps(t.Tool) && !filter.Keeps(runtime.Tool{Name: t.Key}) {
			continue
		}
		isUnnamedOperation := t.Key != t.Tool.Name && !strings.Contains(pattern.Glob, ":")
		mayWrite := isUnnamedOperation || (hasHints && isMarkedAsWriting(t.Tool))
		if mayWrite && !t.Tool.ReadOnly() && t.Calls == nil && t.Key != pattern.Glob {
			passedOver = append(passedOver, t.Key)
			continue
		}
		chosen[t.Key] = true
		matched++
	}
	switch {
	case matched == 0 && passedOver == nil:
		return fmt.Errorf("%q matches no tool of this client; %s", pattern.Glob, inspectLists)
	case matched == 0:
		return fmt.Errorf("%q matches only what may write (%s); name each in full", pattern.Glob, someOf(passedOver))
	case passedOver != nil:
		c.con.notef("notice: %q passes over what may write (%s); name each in full", pattern.Glob, someOf(passedOver))
	}
	return nil
}

func isMarkedAsWriting(tool runtime.Tool) bool {
	hints := tool.Annotations
	return hints != nil && (hints.ReadOnlyHint != nil || hints.DestructiveHint != nil)
}

package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/explore"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/internal/reply"
	"github.com/mcpgen/mcpgen/runtime"
)

// A plannedCall is one call of "learn TOOL".
type plannedCall struct {
	explore.Target
	args json.RawMessage
}

// isOneCallable reports whether a lone operand asks for calls that must all succeed, rather than for
// exploring: it is no glob, and no tool whose operations are all to be tried.
func (c *learnCommand) isOneCallable(name string) bool {
	t, err := c.client.lookUp(name)
	if err != nil {
		return c.args != nil || !isGlob(name)
	}
	hasOperations := t.Key == t.Tool.Name && c.client.config.Operations(t.Tool) != nil
	return c.args != nil || !hasOperations || !t.Tool.ReadOnly()
}

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// learnOne learns from the calls of one tool. If one of them goes wrong, nothing is saved.
func (c *learnCommand) learnOne(ctx context.Context, name string) error {
	calls, err := c.planCalls(ctx, name)
	if err != nil {
		return err
	}
	tool := calls[0].Tool
	calls = slices.DeleteFunc(calls, func(call plannedCall) bool { return call.Declared })
	switch {
	case len(calls) == 0:
		c.con.notef("notice: tool %q declares an output schema, which wins; nothing was called", name)
		if c.dryRun {
			return nil
		}
		return c.save(ctx, nil, func() {})
	case c.dryRun:
		for _, call := range calls {
			c.printCall(call.Key, call.args)
		}
		return nil
	case !tool.ReadOnly():
		// A call that changes data must not be made in vain, so the folder has to generate as it is.
		if _, err := c.folder.Plan(ctx, c.fetched); err != nil {
			return err
		}
	}

	samples := map[string][]learn.Sample{}
	err = c.src.withSession(ctx, func(session *runtime.Session) error { return c.sample(ctx, session, calls, samples) })
	if err != nil {
		return err
	}
	dropBlank(samples)
	if len(samples) == 0 {
		return fmt.Errorf("tool %q returned no content, so there is no shape to learn; try other arguments", name)
	}
	return c.save(ctx, samples, func() { c.printOutlines(samples) })
}

// dropBlank removes the tools whose replies all had no content.
func dropBlank(samples map[string][]learn.Sample) {
	for key, each := range samples {
		if !slices.ContainsFunc(each, func(sample learn.Sample) bool { return sample.Reply != nil }) {
			delete(samples, key)
		}
	}
}

// planCalls returns the calls of --args, or else those of mcpgen.yaml, or else one from --set and the schema.
func (c *learnCommand) planCalls(ctx context.Context, name string) ([]plannedCall, error) {
	t, err := c.client.lookUp(name)
	if err != nil {
		return nil, err
	}
	var arguments []json.RawMessage
	for _, value := range c.args {
		args, err := readArguments(ctx, c.con, value)
		if err != nil {
			return nil, err
		}
		arguments = append(arguments, args)
	}
	if arguments == nil {
		e, err := c.client.explorer(c.src, c.set)
		if err != nil {
			return nil, err
		}
		t.OnlySet = !t.Tool.ReadOnly()
		first := e.FirstCalls(t)
		if len(first.Calls) == 0 && !t.Declared {
			return nil, fmt.Errorf("cannot call tool %q: %s; give --args, or --set NAME=VALUE", name, whySkipped(first))
		}
		if len(first.Calls) == 0 {
			return []plannedCall{{Target: t}}, nil
		}
		arguments = first.Calls
	}
	calls := make([]plannedCall, len(arguments))
	for i, args := range arguments {
		calls[i].Target, calls[i].args, err = c.client.route(name, args)
		if err != nil {
			return nil, err
		}
	}
	return calls, nil
}

// refusal explains why a reply is no sample, with the server's own words.
func (c *learnCommand) refusal(key string, err error) error {
	unread, ok := errors.AsType[*reply.Error](err)
	if !ok {
		return err
	}
	remedy := "nothing was learned"
	switch {
	case unread.Kind == reply.Prose:
		remedy = "there is no shape to learn, so read it with Text()"
	case unread.Kind == reply.Failure && c.folder.Outputs[key] != nil:
		remedy += ". If the output has really changed so, first delete its entry from " + project.OutputsFile
	}
	return fmt.Errorf("%s; %s", unread.Quoting(c.con.secrets.Text), remedy)
}

// sample makes the calls, and adds their replies to samples.
func (c *learnCommand) sample(
	ctx context.Context, session *runtime.Session, calls []plannedCall, samples map[string][]learn.Sample,
) error {
	tool, err := findTool(ctx, session, calls[0].Tool.Name)
	if err != nil {
		return err
	}
	for _, call := range calls {
		if err := checkArguments(tool, call.args); err != nil {
			return fmt.Errorf("%w; correct --args", err)
		}
	}
	if !tool.ReadOnly() {
		if err := c.confirm(ctx, []string{tool.Name}, count(len(calls), "call")); err != nil {
			return err
		}
	}
	for i, call := range calls {
		result, err := callWithProgress(ctx, c.con, session, tool.Name, call.args)
		if _, failed := errors.AsType[*runtime.ToolError](err); failed {
			c.con.notef("mcpgen: call %d of %d: %v; nothing was learned", i+1, len(calls), err)
			return errAnswerIsNo
		}
		if err != nil {
			return err
		}
		sample, err := c.folder.Learned.Read(call.Key, tool, call.args, result)
		if err != nil {
			return fmt.Errorf("call %d of %d to tool %q: %w", i+1, len(calls), tool.Name, c.refusal(call.Key, err))
		}
		samples[call.Key] = append(samples[call.Key], sample)
	}
	return nil
}

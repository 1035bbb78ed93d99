package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/explore"
	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/internal/jsonfile"
	"github.com/mcpgen/mcpgen/internal/recording"
	"github.com/mcpgen/mcpgen/runtime"
)

// learnFrom learns from the file of --from, and calls nothing.
func (c *learnCommand) learnFrom(ctx context.Context, names []string) error {
	data, err := os.ReadFile(c.from)
	if err != nil {
		return fmt.Errorf("cannot read the file of --from: %w", err)
	}
	var samples map[string][]learn.Sample
	calls, err := recording.Parse(data)
	switch {
	case errors.Is(err, recording.ErrNotARecording):
		samples, err = c.readSavedReply(data, names)
	case err == nil:
		samples, err = c.readRecording(calls, names)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", c.from, err)
	}
	dropBlank(samples)
	if len(samples) == 0 {
		return fmt.Errorf("%s has no reply with JSON from a tool that needs a type, so nothing was learned", c.from)
	}
	return c.save(ctx, samples, func() { c.printOutlines(samples) })
}

func (c *learnCommand) readSavedReply(data []byte, names []string) (map[string][]learn.Sample, error) {
	text, err := jsonfile.Decode(data)
	if err != nil {
		return nil, err
	}
	var parts struct{ Content, StructuredContent json.RawMessage }
	if json.Unmarshal(text, &parts) != nil || (parts.Content == nil && parts.StructuredContent == nil) {
		return nil, errors.New(`it is neither a recording nor a whole reply; save one with "mcpgen call TOOL --json"`)
	}
	if len(names) != 1 {
		return nil, errors.New("a reply does not say which tool sent it; run mcpgen learn TOOL --from FILE")
	}
	t, err := c.client.lookUp(names[0])
	if err != nil {
		return nil, err
	}
	operations := c.client.config.Operations(t.Tool)
	if operations != nil && t.Key == t.Tool.Name {
		return nil, fmt.Errorf("tool %q has operations; name the one that sent this reply, such as %q",
			t.Key, operations[0].Key)
	}
	if t.Declared {
		return nil, fmt.Errorf("tool %q declares an output schema, which wins", t.Key)
	}
	sample, err := c.readResult(t, nil, text)
	if err != nil {
		return nil, c.refusal(t.Key, err)
	}
	return map[string][]learn.Sample{t.Key: {sample}}, nil
}

// readRecording reads the calls of the named tools, or of all. A test may well record failures, so
// those are passed over.
func (c *learnCommand) readRecording(calls []recording.Call, names []string) (map[string][]learn.Sample, error) {
	var filter codegen.Config
	for _, name := range names {
		if _, err := c.client.lookUp(name); err != nil && !isGlob(name) {
			return nil, err
		}
		filter.Include = append(filter.Include, codegen.Pattern{Glob: name})
	}
	samples := map[string][]learn.Sample{}
	var unread []string
	for _, call := range calls {
		if call.Tool == "" || call.Result == nil {
			continue
		}
		t, _, err := c.client.route(call.Tool, call.Arguments)
		isNamed := filter.Keeps(runtime.Tool{Name: call.Tool}) || filter.Keeps(runtime.Tool{Name: t.Key})
		if !isNamed || t.Declared {
			continue
		}
		var sample learn.Sample
		if err == nil {
			sample, err = c.readResult(t, call.Arguments, call.Result)
		}
		if err != nil {
			unread = append(unread, call.Tool)
			continue
		}
		samples[t.Key] = append(samples[t.Key], sample)
	}
	if unread != nil {
		c.con.notef("notice: passed over %s that failed, held no JSON, or went to a tool outside this client (%s)",
			count(len(unread), "call"), someOf(slices.Compact(unread)))
	}
	return samples, nil
}

func (c *learnCommand) readResult(t explore.Target, args, text json.RawMessage) (learn.Sample, error) {
	var result runtime.ToolResult
	if err := json.Unmarshal(text, &result); err != nil {
		return learn.Sample{}, fmt.Errorf("it is not a tool's result: %w", err)
	}
	if result.IsError {
		return learn.Sample{}, errors.New("it is a tool's error; save a reply that succeeded")
	}
	return c.folder.Learned.Read(t.Key, t.Tool, args, &result)
}

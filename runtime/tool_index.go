package runtime

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// toolsFreshFor is how long [Session.Tool] trusts a listing, since not every server announces changes.
const toolsFreshFor = time.Minute

// ErrUnknownTool marks a name that the server does not list.
var ErrUnknownTool = errors.New("the server lists no such tool")

// A toolIndex holds the last whole listing of tools.
type toolIndex struct {
	// generation grows with each change, which makes the listings begun before it stale.
	generation atomic.Int64
	latest     atomic.Pointer[toolSnapshot]
	// loading is held by the one caller who lists for all.
	loading chan struct{}
}

type toolSnapshot struct {
	generation int64
	at         time.Time
	tools      map[string]indexedTool
}

type indexedTool struct {
	Tool
	mirrored []mirroredArg
}

func (x *toolIndex) invalidate() { x.generation.Add(1) }

// since returns a listing that is valid and was begun after t, or nil.
func (x *toolIndex) since(t time.Time) *toolSnapshot {
	if latest := x.latest.Load(); latest != nil && latest.generation == x.generation.Load() && latest.at.After(t) {
		return latest
	}
	return nil
}

// walkTools lists the tools that can be called, and keeps the listing if it runs to the end.
func (s *Session) walkTools(ctx context.Context, op *operation, visit func(Tool) bool) error {
	snapshot := &toolSnapshot{s.tools.generation.Load(), time.Now(), map[string]indexedTool{}}
	whole := true
	err := s.walk(ctx, op, toolListing, func(entry wire.Object) bool {
		tool := indexedTool{Tool: toolFrom(entry)}
		if s.current.Load().mirrorsArgs() {
			var err error
			if tool.mirrored, err = mirroredArgs(wire.Value(tool.InputSchema)); err != nil {
				s.config.logger.Warn("mcp: a tool is left out of the listing", "tool", tool.Name, "error", err)
				return true
			}
		}
		snapshot.tools[tool.Name] = tool
		whole = visit(tool.Tool)
		return whole
	})
	if whole && (err == nil || refusesListing(err)) {
		s.tools.latest.Store(snapshot)
	}
	return err
}

// refusesListing reports whether the server will not list its tools, which need not stop anyone calling them.
func refusesListing(err error) bool {
	if refusal, ok := errors.AsType[*HTTPError](err); ok {
		return !isCredentialsError(err) && !errors.Is(err, ErrSessionExpired) && refusal.StatusCode/100 == 4 &&
			refusal.StatusCode != http.StatusUnauthorized && refusal.StatusCode != http.StatusTooManyRequests
	}
	_, ok := errors.AsType[*RPCError](err)
	return ok
}

// indexedTools returns a listing begun after t, and fetches one if it must.
func (s *Session) indexedTools(ctx context.Context, op *operation, t time.Time) (map[string]indexedTool, error) {
	if snapshot := s.tools.since(t); snapshot != nil {
		return snapshot.tools, nil
	}
	select {
	case s.tools.loading <- struct{}{}:
		defer func() { <-s.tools.loading }()
	case <-ctx.Done():
		return nil, contextError(ctx)
	}
	if s.tools.since(t) == nil {
		if err := s.walkTools(ctx, op.sibling(), func(Tool) bool { return true }); err != nil && !refusesListing(err) {
			return nil, fmt.Errorf("listing tools: %w", err)
		}
	}
	return s.tools.latest.Load().tools, nil
}

// Tool returns the server's description of one tool, or [ErrUnknownTool]. It uses a listing that is
// kept for a minute or until the server announces a change, and lists again for a name not in it.
func (s *Session) Tool(ctx context.Context, name string) (Tool, error) {
	now := time.Now()
	for _, since := range []time.Time{now.Add(-toolsFreshFor), now.Add(-time.Nanosecond)} {
		tools, err := s.indexedTools(ctx, new(operation), since)
		if tool, ok := tools[name]; ok || err != nil {
			return tool.Tool, err
		}
	}
	return Tool{}, fmt.Errorf("%w: %q", ErrUnknownTool, name)
}

func (l *link) mirrorsArgs() bool { return l.terms().stateless && l.profile.Headers }

// prepareToolCall adds to r what the tool's definition demands on this link: headers, or a task.
func (s *Session) prepareToolCall(ctx context.Context, l *link, r *request) error {
	t, wantsTask := l.terms(), r.op.started != nil
	r.mirrored, r.asTask = nil, false
	coreTasks := !t.stateless && (t.capabilities.Tasks || t.joined)
	if wantsTask && !coreTasks && !t.capabilities.Tasks {
		return errors.New("the server does not run tasks; use CallTool")
	}
	if !coreTasks && !l.mirrorsArgs() {
		return nil
	}
	tools, err := s.indexedTools(ctx, r.op, time.Time{})
	if err != nil {
		return err
	}
	tool := tools[r.op.name]
	r.mirrored = tool.mirrored
	if coreTasks && tool.Execution != nil {
		r.asTask = tool.Execution.TaskSupport == "required" || wantsTask && tool.Execution.TaskSupport == "optional"
	}
	if coreTasks && wantsTask && !r.asTask {
		return errors.New("the server does not run this tool as a task; use CallTool")
	}
	if r.asTask && r.op.token == 0 {
		r.op.token = s.nextID.Add(1)
		s.tracked.Store(r.op.token, r.op)
		if r.op.progress != nil || s.listeners.progress.any() {
			s.awaitsTaskProgress.Store(true)
			l.awaitFeeds(ctx)
		}
	}
	return nil
}

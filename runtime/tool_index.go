package runtime

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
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
	loading turn
}

type toolSnapshot struct {
	generation int64
	at         time.Time
	tools      map[string]indexedTool
	// unlisted holds the names that have been called, and that listing again did not find.
	unlisted *sync.Map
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
	snapshot := &toolSnapshot{s.tools.generation.Load(), time.Now(), map[string]indexedTool{}, new(sync.Map)}
	if last := s.tools.since(time.Now().Add(-toolsFreshFor)); last != nil {
		snapshot.unlisted = last.unlisted
	}
	whole := true
	err := s.walk(ctx, op, toolListing, func(entry wire.Object) bool {
		tool := indexedTool{Tool: toolFrom(entry)}
		if !s.toolFilter.allows(tool.Name) {
			return true
		}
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
func (s *Session) indexedTools(ctx context.Context, op *operation, t time.Time) (*toolSnapshot, error) {
	if snapshot := s.tools.since(t); snapshot != nil {
		return snapshot, nil
	}
	if err := s.await(ctx, op, s.tools.loading); err != nil {
		return nil, fmt.Errorf("listing tools: %w", err)
	}
	defer s.tools.loading.release()
	if s.tools.since(t) == nil {
		if err := s.walkTools(ctx, op.sibling(), func(Tool) bool { return true }); err != nil && !refusesListing(err) {
			return nil, fmt.Errorf("listing tools: %w", err)
		}
	}
	return s.tools.latest.Load(), nil
}

// findTool looks for op's tool in a listing begun after t. If it is not there it may be new, so a
// fresh listing is searched too, unless that has been tried for this name and once is enough.
func (s *Session) findTool(ctx context.Context, op *operation, t time.Time, once bool) (indexedTool, error) {
	now := time.Now().Add(-time.Nanosecond) // a coarse clock may stamp the next listing with this very instant
	snapshot, err := s.indexedTools(ctx, op, t)
	if err != nil {
		return indexedTool{}, err
	}
	tool, listed := snapshot.tools[op.name]
	if listed {
		return tool, nil
	}
	if _, tried := snapshot.unlisted.LoadOrStore(op.name, true); !tried || !once {
		if snapshot, err = s.indexedTools(ctx, op, now); err != nil {
			return indexedTool{}, err
		}
	}
	return snapshot.tools[op.name], nil
}

// Tool returns the server's description of one tool, or [ErrUnknownTool]. It uses a listing that is
// kept for a minute or until the server announces a change, and lists again for a name not in it.
func (s *Session) Tool(ctx context.Context, name string) (Tool, error) {
	tool, err := s.findTool(ctx, &operation{name: name}, time.Now().Add(-toolsFreshFor), false)
	if err == nil && tool.Name == "" {
		err = fmt.Errorf("%w: %q", ErrUnknownTool, name)
	}
	return tool.Tool, err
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
	tool, err := s.findTool(ctx, r.op, time.Time{}, true)
	// Without the definition the worst that can happen is a refusal, so a broken listing stops nothing.
	if refusal, ok := errors.AsType[*HTTPError](err); err != nil && (!ok || refusal.StatusCode < 500 || isCredentialsError(err)) {
		return err
	}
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

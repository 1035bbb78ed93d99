// Package explore calls a server's tools to get samples of their replies, and finds the arguments
// for those calls: in what the user set, in the tools' schemas, and in earlier replies.
//
// It works in rounds. In each, every tool that wants another sample and has new arguments to try is
// called once. The replies are then harvested in the order of the tools, so that the same server
// gets the same calls however its replies are timed. Exploring ends with a round that has no call.
package explore

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/words"
	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/internal/reply"
	"github.com/mcpgen/mcpgen/runtime"
)

const (
	// A tool is called until it has given wantedSamples, or has had maxAttempts. It gets
	// lateAttempts more for values that are better than any it has tried.
	wantedSamples = 2
	maxAttempts   = 4
	lateAttempts  = 2
	// callsAtOnce is low enough for a hosted server's rate limit.
	callsAtOnce = 4
)

// A Target is a tool, or one of its operations, that may be called.
type Target struct {
	// Key is the tool's name or the operation's key.
	Key       string
	Tool      runtime.Tool
	Operation codegen.Operation // zero for the tool itself
	// Declared marks a tool that describes its output. It is called once, for values to harvest.
	Declared bool
	// Calls holds the arguments of the user's own sample calls. If there are any, no others are made.
	Calls []json.RawMessage
	// OnlySet forbids any value that the user did not set.
	OnlySet bool
}

// A Status is the outcome of a call, or the best outcome among a target's calls.
type Status int

// The statuses, from worst to best.
const (
	Skipped Status = iota
	Failed
	Prose
	Empty
	Typed
)

// An Outcome is what came of one target.
type Outcome struct {
	Target
	Status Status
	// Made counts the calls.
	Made    int
	Samples []learn.Sample
	// Err is that of the last call that failed or gave prose.
	Err error
	// Missing lists the required arguments for which a skipped target had no value. Invalid is set
	// instead if the values that it had break its schema.
	Missing []string
	Invalid error
	// Paging is set by [Explorer.Run] for a target that seems to page.
	Paging *codegen.Pagination
}

// An Explorer makes the calls of one run on one server.
type Explorer struct {
	// Read finds the sample in a result, as [learn.Outputs.Read] does.
	Read func(key string, tool runtime.Tool, args json.RawMessage, result *runtime.ToolResult) (learn.Sample, error)
	// Set holds the user's values as text, by the folded name of the argument.
	Set map[string][]string
	// Timeout limits each call.
	Timeout time.Duration
	// Progress is told of each call as it starts, from several goroutines.
	Progress func(key string)
	// FindsPaging says of each target whether to look for its paging, which may cost a call or two.
	FindsPaging func(key string) bool

	harvest *harvest
	proven  map[string]bool // the arguments that have given a sample, by provenKey
}

// A run is the state of one target.
type run struct {
	Outcome
	parameters []parameter
	words      []string // of the key
	noun       []string // what it returns
	lists      bool     // it returns several of those
	attempts   []*attempt
}

// An attempt is one call.
type attempt struct {
	proposal
	run    *run
	status Status // Skipped until it has ended
	sample learn.Sample
	err    error
}

func (e *Explorer) start(targets []Target) []*run {
	e.harvest, e.proven = newHarvest(), map[string]bool{}
	runs := make([]*run, len(targets))
	for i, t := range targets {
		r := &run{Outcome: Outcome{Target: t}, parameters: parametersOf(t.Tool)}
		r.words, r.noun, r.lists = words.Stems(t.Key), words.ToolNoun(t.Key), words.Lists(t.Key)
		runs[i] = r
	}
	return runs
}

// FirstCalls returns how a target stands before any reply has been seen. The outcome has the Calls
// that it would start with, or else says why there is none. Nothing is called.
func (e *Explorer) FirstCalls(t Target) Outcome {
	r := e.start([]Target{t})[0]
	if t.Calls != nil {
		return r.Outcome
	}
	var next *proposal
	next, r.Missing = e.propose(r)
	if next != nil {
		r.Calls = []json.RawMessage{next.args}
	}
	return r.Outcome
}

// Arguments returns the names of a tool's arguments for which a value can be set.
func Arguments(tool runtime.Tool) []string {
	var names []string
	for _, p := range parametersOf(tool) {
		names = append(names, p.name)
	}
	return names
}

// Run explores the targets, and returns their outcomes in the same order. If ctx ends, it returns
// what it has.
func (e *Explorer) Run(ctx context.Context, caller runtime.Caller, targets []Target) []Outcome {
	runs := e.start(targets)
	for ctx.Err() == nil {
		round := e.plan(runs, convincing)
		if len(round) == 0 {
			round = e.plan(runs, 0)
		}
		if len(round) == 0 {
			break
		}
		e.call(ctx, caller, round)
		for _, a := range round {
			e.record(a)
		}
	}
	e.findPaging(ctx, caller, runs)

	outcomes := make([]Outcome, len(runs))
	for i, r := range runs {
		outcomes[i] = r.Outcome
	}
	return outcomes
}

// plan returns the calls of the next round. Their arguments have at least the given score.
func (e *Explorer) plan(runs []*run, least float64) []*attempt {
	var round []*attempt
	for _, r := range runs {
		made := len(r.attempts)
		if made < len(r.Calls) {
			round = append(round, &attempt{run: r, proposal: proposal{args: r.Calls[made]}})
		}
		isLongShot := least < convincing
		if r.Calls != nil || r.hasEnough() || (isLongShot && made > 0) {
			continue
		}
		var next *proposal
		next, r.Missing = e.propose(r)
		if next == nil || next.score < least {
			r.noteUnconvincing(next)
			continue
		}
		isBestYet := !slices.ContainsFunc(r.attempts, func(a *attempt) bool { return a.score >= next.score })
		if made < maxAttempts || isBestYet {
			round = append(round, &attempt{run: r, proposal: *next})
		}
	}
	return round
}

// noteUnconvincing counts the arguments whose best value is not worth a call as missing.
func (r *run) noteUnconvincing(next *proposal) {
	if next == nil {
		return
	}
	for i, c := range next.choices {
		if c.score < convincing {
			r.Missing = append(r.Missing, r.parameters[i].name)
		}
	}
}

func (r *run) hasEnough() bool {
	wanted := wantedSamples
	if r.Declared {
		wanted = 1
	}
	return r.count(Typed) >= wanted || r.count(Prose) >= wanted || len(r.attempts) >= maxAttempts+lateAttempts
}

func (r *run) count(status Status) int {
	n := 0
	for _, a := range r.attempts {
		if a.status == status {
			n++
		}
	}
	return n
}

func (r *run) hasTried(args json.RawMessage) bool {
	return slices.ContainsFunc(r.attempts, func(a *attempt) bool { return string(a.args) == string(args) })
}

// call makes the calls of a round, a few at once.
func (e *Explorer) call(ctx context.Context, caller runtime.Caller, round []*attempt) {
	var calls sync.WaitGroup
	slots := make(chan struct{}, callsAtOnce)
	for _, a := range round {
		slots <- struct{}{}
		if ctx.Err() != nil {
			break
		}
		calls.Go(func() {
			defer func() { <-slots }()
			e.attempt(ctx, caller, a)
		})
	}
	calls.Wait()
}

func (e *Explorer) attempt(ctx context.Context, caller runtime.Caller, a *attempt) {
	e.Progress(a.run.Key)
	callCtx, cancel := context.WithTimeout(ctx, e.Timeout)
	defer cancel()
	result, err := caller.CallTool(callCtx, a.run.Tool.Name, a.args)
	if err != nil && ctx.Err() != nil {
		return // it was cut short, which says nothing of the tool
	}
	if err == nil {
		a.sample, err = e.Read(a.run.Key, a.run.Tool, a.args, result)
	}
	unread, isUnread := errors.AsType[*reply.Error](err)
	a.err = err
	switch {
	case isUnread && unread.Kind == reply.Prose:
		a.status = Prose
	case err != nil:
		a.status = Failed
	case a.sample.IsEmpty():
		a.status = Empty
	default:
		a.status = Typed
	}
}

// record takes in a call that has ended.
func (e *Explorer) record(a *attempt) {
	r := a.run
	if a.status == Skipped {
		return
	}
	r.attempts = append(r.attempts, a)
	r.Made++
	// A wild guess that fails shows only that the value is still missing.
	if a.choices == nil || a.score >= convincing || a.status != Failed {
		r.Status = max(r.Status, a.status)
	}
	if a.err != nil {
		r.Err = a.err
		return
	}
	r.Samples = append(r.Samples, a.sample)
	e.harvest.add(a.sample.Reply, item{noun: r.noun, from: a, source: r})
	for i, c := range a.choices {
		if c.item != nil && a.status == Typed {
			e.proven[provenKey(r.parameters[i], c.value)] = true
		}
	}
}

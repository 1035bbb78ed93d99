// Package soak_test keeps many callers busy on one session while the server is
// killed and the network fails, and then audits every call against the server's ledger.
//
// It is brief by default; -soak makes it the full run.
package soak_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/runtime"
)

var full = flag.Bool("soak", false, "make 200,000 calls on each transport, not 6,000")

const (
	stateless = "2026-07-28"
	handshake = "2025-11-25"

	callers = 64
	// rounds is how many times in a run the heap is measured and a fault may strike.
	rounds = 20
	// hang is how long a call may take before it counts as hung.
	hang = time.Minute
	// heapSlack allows for a varying number of idle connections.
	// Over a full run, a leak of 8 bytes a call exceeds it.
	heapSlack = 1 << 20
)

func TestStdio(t *testing.T) {
	for _, version := range []string{handshake, stateless} {
		t.Run(version, func(t *testing.T) {
			ledger := filepath.Join(t.TempDir(), "ledger")
			session := connect(t, runtime.Stdio(serverCommand(t, version, ledger, "")))
			soak(t, session, ledger, func(int) (string, error) { return faultKill, nil })
		})
	}
}

var endpoints = []struct{ name, url, version string }{
	{"websocket", "ws://%s/ws", handshake},
	{"websocket", "ws://%s/ws", stateless},
	{"sse", "http://%s/sse", handshake},
	{"streamable", "http://%s/mcp", handshake},
	{"streamable", "http://%s/mcp", stateless},
	{"streamable-json", "http://%s/json", handshake},
	{"streamable-json", "http://%s/json", stateless},
}

func TestNetwork(t *testing.T) {
	for _, c := range endpoints {
		t.Run(c.name+"/"+c.version, func(t *testing.T) {
			ledger := filepath.Join(t.TempDir(), "ledger")
			server := startReplica(t, c.version, ledger)
			soak(t, connect(t, runtime.URL(fmt.Sprintf(c.url, server.Addr))), ledger, func(round int) (string, error) {
				if round%2 == 0 {
					return faultCut, nil
				}
				return "", server.restart()
			})
		})
	}
}

func connect(t *testing.T, transport runtime.Transport, opts ...runtime.Option) *runtime.Session {
	session, err := runtime.Connect(t.Context(), transport, opts...)
	referee.Check(t, err)
	t.Cleanup(func() { _ = session.Close() })
	return session
}

// An outcome is what the client told the caller about a call.
type outcome uint8

const (
	done outcome = iota
	unknown
	notRun
)

// A run is one session under load.
type run struct {
	t        *testing.T
	session  *runtime.Session
	outcomes []outcome
	servers  sync.Map

	striking sync.Mutex
	// begun holds, for each round, a channel that is closed when the last round's fault is over.
	// The round's calls wait for it, so that every fault strikes under load.
	begun [rounds]chan struct{}
	// calling is shared by the calls, and guards heap.
	calling sync.RWMutex
	heap    []uint64
}

// soak makes the calls. At the start of each round but the first, strike may
// break something, or name a fault for the server to suffer in the next call.
func soak(t *testing.T, session *runtime.Session, ledger string, strike func(round int) (fault string, err error)) {
	calls := 6000
	if *full {
		calls = 200_000
	}
	r := &run{t: t, session: session, outcomes: make([]outcome, calls+1)}

	for round := range r.begun {
		r.begun[round] = make(chan struct{})
	}
	close(r.begun[0])

	began := time.Now()
	var next atomic.Int64
	var working sync.WaitGroup
	for range callers {
		working.Go(func() {
			for number := int(next.Add(1)) - 1; number < calls; number = int(next.Add(1)) - 1 {
				var fault string
				length := calls / rounds
				if number > 0 && number%length == 0 {
					fault = r.beginRound(number/length, strike)
				} else if number%length == length/2 {
					r.measureHeap()
				}
				<-r.begun[number/length]
				if !t.Failed() {
					_ = r.call(number, fault) // the audit judges it
				}
			}
		})
	}
	working.Wait()
	if t.Failed() {
		return
	}
	if err := r.call(calls, ""); err != nil {
		t.Errorf("the session did not recover: %v", err)
	}
	elapsed := time.Since(began)
	referee.Check(t, session.Close())

	counts := r.audit(ledger)
	early, late := median(r.heap[:len(r.heap)/3]), median(r.heap[len(r.heap)*2/3:])
	if *full && late > early+heapSlack {
		t.Errorf("the heap grew from %d to %d bytes: %v", early, late, r.heap)
	}
	servers := 0
	for range r.servers.Range {
		servers++
	}
	if servers < 2 {
		t.Errorf("only %d server process answered, so no fault struck", servers)
	}
	// A fault can cost each caller the call that it had in flight, and seldom another.
	if lost := counts[unknown] + counts[notRun]; lost > 3*callers*rounds {
		t.Errorf("%d calls failed, which is more than the faults explain", lost)
	}
	t.Logf("%d calls in %.1f s to %d server processes: %d done, %d outcome unknown, %d not run; heap %.2f MiB early, %.2f MiB late",
		calls+1, elapsed.Seconds(), servers, counts[done], counts[unknown], counts[notRun], float64(early)/(1<<20), float64(late)/(1<<20))
}

func (r *run) beginRound(round int, strike func(int) (string, error)) (fault string) {
	r.striking.Lock()
	defer r.striking.Unlock()
	close(r.begun[round])
	if r.t.Failed() {
		return ""
	}
	fault, err := strike(round)
	if err != nil {
		r.t.Error(err)
	}
	return fault
}

// measureHeap waits for the calls in flight, whose buffers would blur the figure.
func (r *run) measureHeap() {
	r.calling.Lock()
	defer r.calling.Unlock()
	var stats goruntime.MemStats
	goruntime.GC()
	goruntime.GC() // The second empties sync.Pool.
	goruntime.ReadMemStats(&stats)
	r.heap = append(r.heap, stats.HeapAlloc)
}

// call makes one call, checks that what comes back is its own, and notes the outcome.
func (r *run) call(number int, fault string) error {
	r.calling.RLock()
	defer r.calling.RUnlock()
	args := order{Number: number, Fault: fault}
	if number%997 == 0 {
		args.Padding = 100_000
	}
	var opts []runtime.CallOption
	if number%16 == 0 {
		opts = append(opts, runtime.WithProgress(func(p runtime.Progress) {
			if p.Progress != float64(number) {
				r.t.Errorf("call %d got the progress of call %v", number, p.Progress)
			}
		}))
	}
	ctx, cancel := context.WithTimeout(r.t.Context(), hang)
	defer cancel()

	result, err := r.session.CallTool(ctx, "work", args, opts...)
	switch {
	case ctx.Err() != nil:
		r.t.Errorf("call %d hung: %v", number, err)
	case errors.Is(err, runtime.ErrOutcomeUnknown):
		r.outcomes[number] = unknown
	case err != nil:
		r.outcomes[number] = notRun
	default:
		var got receipt
		if err := result.Decode(&got); err != nil || got.Number != number || len(got.Padding) != args.Padding {
			r.t.Errorf("call %d got the reply %.100s (%v)", number, result.Structured, err)
		}
		r.servers.LoadOrStore(got.PID, nil)
	}
	return err
}

// audit compares what each caller was told with what the servers did, and counts the outcomes.
func (r *run) audit(ledger string) map[outcome]int {
	entries, err := os.ReadFile(ledger)
	referee.Check(r.t, err)
	runs := make([]int, len(r.outcomes))
	for entry := range strings.FieldsSeq(string(entries)) {
		number, err := strconv.Atoi(entry)
		referee.Check(r.t, err)
		runs[number]++
	}
	counts := map[outcome]int{}
	for number, told := range r.outcomes {
		counts[told]++
		switch n := runs[number]; {
		case n > 1:
			r.t.Errorf("call %d ran %d times", number, n)
		case n == 0 && told == done:
			r.t.Errorf("call %d succeeded without running", number)
		case n == 1 && told == notRun:
			r.t.Errorf("call %d ran, but its error was not ErrOutcomeUnknown", number)
		}
	}
	return counts
}

func median(values []uint64) uint64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

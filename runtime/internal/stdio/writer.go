package stdio

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"sync"
	"syscall"

	"github.com/mcpgen/mcpgen/runtime/transport"
)

// maxKeptBuffer is the largest buffer that a writer keeps for its next batch.
const maxKeptBuffer = 1 << 20

// A writer puts whole lines on the server's input without ever blocking a caller past its context.
//
// One goroutine at a time has the turn to write. A lone caller takes the turn and writes for itself,
// if the line fits in the pipe. Callers that come meanwhile add their lines to the next batch, which
// a background goroutine sends in one write. A line that has begun to go out is always finished,
// even if its caller gives up, since half a line would spoil the one after it.
type writer struct {
	out io.Writer
	// tryWrite writes what fits without blocking, and returns how much that was.
	tryWrite func([]byte) int
	// exactCounts says that a failed write reports how much went out. The system's pipes and sockets
	// do. A wrapper may report nothing written for bytes that it has passed on.
	exactCounts bool
	// failed is told of the write that fails, after which no other is tried.
	failed func(error)

	mu      sync.Mutex
	writing bool
	next    *batch

	// These belong to whoever has the turn.
	joined []byte
	err    error
}

// A batch is the lines of one write. They cannot change once the batch has left writer.next.
type batch struct {
	lines [][]byte
	done  chan struct{}
	// delivered counts the lines that went out before err, or may have.
	delivered int
	err       error
}

func newWriter(out io.Writer, failed func(error)) *writer {
	_, exact := out.(syscall.Conn)
	return &writer{out: out, exactCounts: exact, tryWrite: writeNothing, failed: failed}
}

func writeNothing([]byte) int { return 0 }

func (w *writer) send(ctx context.Context, line []byte, busy bool) error {
	w.mu.Lock()
	first := !w.writing
	w.writing = true
	if first && !busy {
		w.mu.Unlock()
		return w.sendNow(ctx, line)
	}
	if w.next == nil {
		w.next = &batch{done: make(chan struct{})}
	}
	b := w.next
	index := len(b.lines)
	b.lines = append(b.lines, line)
	w.mu.Unlock()
	if first {
		go w.flush()
	}
	return w.await(ctx, b, index)
}

func (w *writer) sendNow(ctx context.Context, line []byte) error {
	n := w.tryWrite(line)
	if n == len(line) {
		released := w.releaseTurn()
		if !released {
			go w.flush()
		}
		return nil
	}
	b := &batch{lines: [][]byte{line[n:]}, done: make(chan struct{})}
	go func() {
		w.write(b)
		w.flush()
	}()
	return w.await(ctx, b, 0)
}

// releaseTurn gives up the turn to write, unless lines are waiting. It reports whether it did.
func (w *writer) releaseTurn() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.writing = w.next != nil
	return !w.writing
}

func (w *writer) flush() {
	for !w.releaseTurn() {
		runtime.Gosched() // lets callers that are ready to run join the batch
		w.mu.Lock()
		b := w.next
		w.next = nil
		w.mu.Unlock()
		w.write(b)
	}
}

func (w *writer) write(b *batch) {
	defer close(b.done)
	if w.err != nil {
		b.err = w.err
		return
	}
	data := w.join(b.lines)
	n, err := w.out.Write(data)
	if err != nil {
		w.err, b.err = err, err
		w.failed(err)
	}
	if !w.exactCounts {
		n = len(data)
	}
	for _, line := range b.lines {
		if n < len(line)-1 { // a server may act on a line that lacks only its newline
			break
		}
		n -= len(line)
		b.delivered++
	}
}

func (w *writer) join(lines [][]byte) []byte {
	if len(lines) == 1 {
		return lines[0]
	}
	data := w.joined[:0]
	for _, line := range lines {
		data = append(data, line...)
	}
	if cap(data) <= maxKeptBuffer {
		w.joined = data
	}
	return data
}

// await waits until the line at index has been written. If ctx ends first, it takes the line back if it can.
func (w *writer) await(ctx context.Context, b *batch, index int) error {
	select {
	case <-b.done:
	case <-ctx.Done():
		w.mu.Lock()
		withdrawn := w.next == b
		if withdrawn {
			b.lines[index] = nil
		}
		w.mu.Unlock()
		if withdrawn {
			return transport.Mark(context.Cause(ctx), transport.ErrNotDelivered)
		}
		if !await(0, b.done) {
			return context.Cause(ctx)
		}
	}
	if index < b.delivered {
		return nil
	}
	return transport.Mark(fmt.Errorf("writing to the server: %w", b.err), transport.ErrNotDelivered)
}

package stdio

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"sync"

	"github.com/mcpgen/mcpgen/runtime/transport"
)

// A writer puts whole lines on the child's input without ever blocking a caller past its context.
// A lone caller writes for itself; concurrent callers share one write.
type writer struct {
	file *os.File
	// tryWrite writes what fits in the pipe now.
	tryWrite func([]byte) int

	mu      sync.Mutex
	writing bool
	next    *batch
	joined  []byte // used by whoever is writing
}

// A batch is the lines of one write. They cannot change once the batch has left writer.next.
type batch struct {
	lines [][]byte
	done  chan struct{}
	// delivered counts the lines that went out before err.
	delivered int
	err       error
}

func newWriter(file *os.File) *writer {
	return &writer{file: file, tryWrite: nonblockingWriter(file)}
}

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
	b, index := w.next, len(w.next.lines)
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
		if !w.rest() {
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

// rest gives up the turn to write, unless lines are waiting.
func (w *writer) rest() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.writing = w.next != nil
	return !w.writing
}

func (w *writer) flush() {
	for !w.rest() {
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
	data := b.lines[0]
	if len(b.lines) > 1 {
		data = w.joined[:0]
		for _, line := range b.lines {
			data = append(data, line...)
		}
		if cap(data) <= 1<<20 {
			w.joined = data
		}
	}
	var n int
	n, b.err = w.file.Write(data)
	for _, line := range b.lines {
		if n < len(line)-1 { // a server may act on a line that lacks only its newline
			break
		}
		n -= len(line)
		b.delivered++
	}
}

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

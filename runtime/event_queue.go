package runtime

import (
	"container/list"
	"context"
	"sync"
	"time"
)

const (
	// maxQueuedBytes bounds the notifications that wait for a slow handler.
	// Each counts eventOverhead more than its text.
	maxQueuedBytes = 16 << 20
	eventOverhead  = 256
	// flushGrace is the longest that a reply waits for its progress to be handled.
	flushGrace = 500 * time.Millisecond
)

// An eventQueue runs notification handlers off the reader, one at a time and in order.
type eventQueue struct {
	session *Session

	mu                 sync.Mutex
	waiting            list.List // of *event
	keys               map[eventKey]bool
	bytes              int
	running, abandoned bool
	// stalled says that a flush has timed out since the queue was last empty, and dropped that an event was lost.
	stalled, dropped bool
}

type event struct {
	run  func()
	size int
	// key, if set, marks news that says only "look again". It is queued once and never dropped.
	key eventKey
}

type eventKey struct{ kind, subject string }

// add queues e. When the queue is full, the oldest events without a key make room.
func (q *eventQueue) add(e *event) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.keys[e.key] || q.session.ctx.Err() != nil {
		return
	}
	if e.key != (eventKey{}) {
		if q.keys == nil {
			q.keys = map[eventKey]bool{}
		}
		q.keys[e.key] = true
	}
	q.bytes += e.size + eventOverhead
	for oldest := q.waiting.Front(); q.bytes > maxQueuedBytes && oldest != nil; {
		next := oldest.Next()
		if oldest.Value.(*event).key == (eventKey{}) {
			q.remove(oldest)
			q.dropped = true
		}
		oldest = next
	}
	q.waiting.PushBack(e)
	if !q.running {
		q.running = true
		q.session.work.run(q.drain)
	}
}

func (q *eventQueue) remove(element *list.Element) *event {
	e := q.waiting.Remove(element).(*event)
	q.bytes -= e.size + eventOverhead
	delete(q.keys, e.key)
	return e
}

func (q *eventQueue) drain() {
	for {
		q.mu.Lock()
		if q.waiting.Len() == 0 || q.abandoned {
			dropped := q.dropped
			q.running, q.stalled, q.dropped = false, false, false
			q.mu.Unlock()
			if dropped {
				q.session.config.logger.Warn("mcp: a handler fell behind, and the oldest notifications were dropped")
			}
			return
		}
		e := q.remove(q.waiting.Front())
		q.mu.Unlock()
		e.run()
	}
}

// abandon drops what is still queued, so that no handler starts after Close has returned.
func (q *eventQueue) abandon() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.abandoned = true
}

// flush waits for the events queued so far, but not for long, and not at all behind a handler known to be stuck.
func (q *eventQueue) flush(ctx context.Context) {
	q.mu.Lock()
	skip := q.stalled || !q.running
	q.mu.Unlock()
	if skip {
		return
	}
	reached := make(chan struct{})
	q.add(&event{run: func() { close(reached) }})
	select {
	case <-reached:
	case <-ctx.Done():
	case <-q.session.ctx.Done():
	case <-time.After(flushGrace):
		q.mu.Lock()
		q.stalled = q.running
		q.mu.Unlock()
	}
}

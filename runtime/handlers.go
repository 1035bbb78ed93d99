package runtime

import (
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
)

// handlers are the user's functions for one kind of event.
type handlers[T any] struct {
	mu   sync.Mutex
	list []*func(T)
}

func (h *handlers[T]) add(handler func(T)) (remove func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.list = append(h.list, &handler)
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.list = slices.DeleteFunc(slices.Clone(h.list), func(f *func(T)) bool { return f == &handler })
	}
}

func (h *handlers[T]) snapshot() []*func(T) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.list
}

func (h *handlers[T]) any() bool { return len(h.snapshot()) > 0 }

// emit calls each handler with v. It belongs on the event queue.
func (h *handlers[T]) emit(s *Session, v T) {
	for _, handler := range h.snapshot() {
		callHandler(s, *handler, v)
	}
}

func callHandler[T any](s *Session, handler func(T), v T) {
	defer s.recoverHandler(nil)
	handler(v)
}

// recoverHandler, when deferred, logs a handler's panic and turns it into *err, if err is not nil.
func (s *Session) recoverHandler(err *error) {
	if cause := recover(); cause != nil {
		s.config.logger.Error("mcp: a handler panicked", "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
		if err != nil {
			*err = errors.New("the client's handler panicked")
		}
	}
}

// keyedHandlers are handlers by a resource's URI, or by a notification's method.
type keyedHandlers[T any] struct {
	mu    sync.Mutex
	byKey map[string]*handlers[T]
	// longest is the length of the longest key that there has been.
	longest int
}

func (k *keyedHandlers[T]) add(key string, handler func(T)) (remove func() (wasLast bool)) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.byKey == nil {
		k.byKey = map[string]*handlers[T]{}
	}
	group := k.byKey[key]
	if group == nil {
		group = new(handlers[T])
		k.byKey[key] = group
	}
	k.longest = max(k.longest, len(key))
	removeHandler := group.add(handler)
	return func() bool {
		k.mu.Lock()
		defer k.mu.Unlock()
		removeHandler()
		wasLast := !group.any() && k.byKey[key] == group
		if wasLast {
			delete(k.byKey, key)
		}
		return wasLast
	}
}

// get returns the handlers for key, or nil.
func (k *keyedHandlers[T]) get(key string) *handlers[T] {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.byKey[key]
}

func (k *keyedHandlers[T]) has(key string) bool { return k.get(key) != nil }

func (k *keyedHandlers[T]) any() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.byKey) > 0
}

func (k *keyedHandlers[T]) keys() []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Sorted(maps.Keys(k.byKey))
}

func (k *keyedHandlers[T]) longestKey() int {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.longest
}

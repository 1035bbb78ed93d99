package mcptest

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
)

// interests is the filter of subscriptions/listen.
type interests struct {
	Tools     bool     `json:"toolsListChanged,omitempty"`
	Prompts   bool     `json:"promptsListChanged,omitempty"`
	Resources bool     `json:"resourcesListChanged,omitempty"`
	URIs      []string `json:"resourceSubscriptions,omitempty"`
}

// watcher is a session, or a subscriptions/listen request, that hears of changes.
type watcher struct {
	mu    sync.Mutex
	wants interests
	meta  object
	send  sender
}

// ResourceUpdated tells the clients that subscribed to uri, or to a path above it, that it changed.
func (s *Server) ResourceUpdated(uri string) {
	s.broadcast("notifications/resources/updated", object{"uri": uri}, func(w interests) bool {
		return slices.ContainsFunc(w.URIs, func(u string) bool { return u == uri || strings.HasPrefix(uri, u+"/") })
	})
}

func (s *Server) toolsChanged() {
	s.broadcast("notifications/tools/list_changed", object{}, func(w interests) bool { return w.Tools })
}

func (s *Server) promptsChanged() {
	s.broadcast("notifications/prompts/list_changed", object{}, func(w interests) bool { return w.Prompts })
}

func (s *Server) resourcesChanged() {
	s.broadcast("notifications/resources/list_changed", object{}, func(w interests) bool { return w.Resources })
}

func (s *Server) broadcast(method string, params object, wanted func(interests) bool) {
	s.mu.Lock()
	watchers := slices.Collect(maps.Keys(s.watchers))
	s.mu.Unlock()
	for _, w := range watchers {
		w.mu.Lock()
		if wanted(w.wants) {
			w.notify(method, params)
		}
		w.mu.Unlock()
	}
}

func (w *watcher) notify(method string, params object) {
	if w.meta != nil {
		params = maps.Clone(params)
		params["_meta"] = w.meta
	}
	w.send(notification(method, params))
}

func (w *watcher) subscribe(uri string, on bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.wants.URIs = slices.DeleteFunc(w.wants.URIs, func(u string) bool { return u == uri })
	if on {
		w.wants.URIs = append(w.wants.URIs, uri)
	}
}

func (s *Server) watch(w *watcher) {
	s.mu.Lock()
	defer s.mu.Unlock()
	put(&s.watchers, w, struct{}{})
}

// listen serves subscriptions/listen until the client cancels it.
func (s *Server) listen(ctx context.Context, req *Request) error {
	w := &watcher{
		wants: req.in.params.Notifications,
		meta:  object{metaPrefix + "subscriptionId": req.in.ID},
		send:  req.exchange.Load().send,
	}
	// The lock keeps the acknowledgement first, with no gap after it.
	w.mu.Lock()
	s.watch(w)
	w.notify("notifications/subscriptions/acknowledged", object{"notifications": w.wants})
	w.mu.Unlock()

	<-ctx.Done()
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.watchers, w)
	return ctx.Err()
}

package runtime

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// Progress is a server's report on a call that is under way.
type Progress struct {
	// Name is that of the tool or prompt, the resource's URI, or the id given to [Session.WaitTask].
	Name string
	// Progress grows with each report. Total is 0 if the server does not know it.
	Progress, Total float64
	Message         string
}

// A LogLevel is the severity of a server's log message.
type LogLevel string

// The levels, from the least severe.
const (
	LogDebug     LogLevel = "debug"
	LogInfo      LogLevel = "info"
	LogNotice    LogLevel = "notice"
	LogWarning   LogLevel = "warning"
	LogError     LogLevel = "error"
	LogCritical  LogLevel = "critical"
	LogAlert     LogLevel = "alert"
	LogEmergency LogLevel = "emergency"
)

var logLevels = []LogLevel{LogDebug, LogInfo, LogNotice, LogWarning, LogError, LogCritical, LogAlert, LogEmergency}

// A LogMessage is an entry of the server's log.
type LogMessage struct {
	Level  LogLevel `json:"level"`
	Logger string   `json:"logger,omitempty"`
	// Data is any JSON value.
	Data json.RawMessage `json:"data"`
}

// Text returns the message if it is a string, and else its JSON.
func (m LogMessage) Text() string {
	if data := wire.Value(m.Data); data.Kind() == '"' {
		return data.Text()
	}
	return string(m.Data)
}

// A List names one of the server's listings.
type List string

// The listings that can change. Resource templates count as resources.
const (
	ListTools     List = "tools"
	ListResources List = "resources"
	ListPrompts   List = "prompts"
)

var lists = []List{ListTools, ListResources, ListPrompts}

// Some servers announce a change after every listing, and a handler that lists would then never rest.
const (
	changeBurst = 10
	changeRate  = rate.Limit(1) // a second
)

// listeners are the user's handlers for notifications.
type listeners struct {
	progress    handlers[Progress]
	log         handlers[LogMessage]
	listChanged handlers[List]
	reconnect   handlers[struct{}]
	byMethod    keyedHandlers[json.RawMessage]
	level       atomic.Pointer[LogLevel]
	throttles   map[List]*throttle
}

type throttle struct {
	limiter *rate.Limiter
	waiting atomic.Bool
}

func (ls *listeners) adopt(c *sessionConfig) {
	for _, handler := range c.progress {
		ls.progress.add(handler)
	}
	for _, handler := range c.log {
		ls.log.add(handler)
	}
	for _, handler := range c.listChanged {
		ls.listChanged.add(handler)
	}
	ls.throttles = map[List]*throttle{}
	for _, list := range lists {
		ls.throttles[list] = &throttle{limiter: rate.NewLimiter(changeRate, changeBurst)}
	}
}

// logLevel returns the level to ask for, or "". Many servers send nothing until they are asked.
func (ls *listeners) logLevel() LogLevel {
	if level := ls.level.Load(); level != nil {
		return *level
	}
	if ls.log.any() {
		return LogDebug
	}
	return ""
}

// OnProgress adds a handler for the progress of every call, and returns its remover.
//
// Notification handlers run one at a time, in order, apart from the reading of replies, and may
// call the session. If they fall 16 MiB behind, the oldest progress and log messages are dropped.
// A call's progress is handled before the call returns, unless that would take over half a second.
func (s *Session) OnProgress(handler func(Progress)) (remove func()) {
	return s.listeners.progress.add(handler)
}

// OnLog adds a handler for the server's log messages, and returns its remover.
// It gets every level until [Session.SetLogLevel] says otherwise. It does not wait for the
// server to be told, but later calls do.
func (s *Session) OnLog(handler func(LogMessage)) (remove func()) {
	return s.listening(0, s.listeners.log.add(handler))
}

// OnListChanged adds a handler for changes to the server's listings, and returns its remover.
// Changes in quick succession are reported once.
func (s *Session) OnListChanged(handler func(List)) (remove func()) {
	return s.listening(handlerWait, s.listeners.listChanged.add(handler))
}

// OnReconnect adds a handler that runs once the session has restarted its server, or reconnected,
// and returns its remover. The server may have lost state. As notifications may have been missed,
// list handlers and subscribers are then told of a change too.
func (s *Session) OnReconnect(handler func()) (remove func()) {
	return s.listeners.reconnect.add(func(struct{}) { handler() })
}

// SetLogLevel asks the server for log messages of this level and above.
func (s *Session) SetLogLevel(ctx context.Context, level LogLevel) error {
	if !slices.Contains(logLevels, level) {
		return fmt.Errorf("log level %q is not one of %q", level, logLevels)
	}
	s.listeners.level.Store(&level)
	op := new(operation)
	l, err := s.ready(ctx, op)
	if err == nil {
		if r, needed := l.era().setLevelRequest(op, level); needed {
			_, err = s.request(ctx, r)
		}
	}
	if err != nil {
		return fmt.Errorf("setting the log level: %w", err)
	}
	return nil
}

func progressFrom(params wire.Object) Progress {
	return Progress{
		Progress: params.Get("progress").Float(),
		Total:    params.Get("total").Float(),
		Message:  params.Get("message").Text(),
	}
}

func (s *Session) reportProgress(op *operation, p Progress) {
	op.heard.Store(int64(s.clock.now()))
	op.reports.Store(true)
	s.deliverProgress(op, p)
}

func (s *Session) deliverProgress(op *operation, p Progress) {
	if op.progress == nil && !s.listeners.progress.any() {
		return
	}
	p.Name = op.name
	op.progressed.Store(true)
	s.events.add(&event{size: len(p.Message), run: func() {
		if op.progress != nil {
			callHandler(s, op.progress, p)
		}
		s.listeners.progress.emit(s, p)
	}})
}

func (s *Session) reportLog(params wire.Object, size int) {
	if s.listeners.log.any() {
		m := LogMessage{LogLevel(params.Get("level").Text()), params.Get("logger").Text(), params.Get("data").Raw()}
		s.events.add(&event{size: size, run: func() { s.listeners.log.emit(s, m) }})
	}
}

// reportChange takes a change notification. If it came on a feed for certain resources, feedURIs are those.
func (s *Session) reportChange(method string, params wire.Object, feedURIs []string) {
	if method == "notifications/resources/updated" {
		s.routeUpdate(params.Get("uri").Text(), feedURIs)
	}
	for _, list := range lists {
		if method == "notifications/"+string(list)+"/list_changed" {
			s.reportListChange(list)
		}
	}
}

func (s *Session) reportListChange(list List) {
	t := s.listeners.throttles[list]
	if list == ListTools {
		s.tools.invalidate()
	}
	if !s.listeners.listChanged.any() || t.waiting.Load() {
		return
	}
	e := &event{key: eventKey{"list", string(list)}, run: func() { s.listeners.listChanged.emit(s, list) }}
	delay := t.limiter.Reserve().Delay()
	t.waiting.Store(delay > 0)
	if delay == 0 {
		s.events.add(e)
		return
	}
	time.AfterFunc(delay, func() {
		t.waiting.Store(false)
		s.events.add(e)
	})
}

func (s *Session) reportReconnect() {
	s.events.add(&event{key: eventKey{kind: "reconnect"}, run: func() { s.listeners.reconnect.emit(s, struct{}{}) }})
}

// reportMissedChanges says that notifications may have been missed, so that anything may have changed.
func (s *Session) reportMissedChanges() {
	for _, list := range lists {
		s.reportListChange(list)
	}
	for _, uri := range s.subscriptions.keys() {
		s.reportUpdate(uri, uri)
	}
}

package gosdk

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	goruntime "runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
)

// A call holds what the options of one request ask for, while that request is in flight.
type call struct {
	ctx    context.Context
	cancel context.CancelCauseFunc
	meta   mcp.Meta

	session *mcp.ClientSession
	name    string
	router  *progressRouter
	token   string

	// mu is held while the progress handler runs, so that it never runs once the call has ended.
	mu          sync.Mutex
	onProgress  func(runtime.Progress)
	reports     int
	complete    bool // the last report reached its total
	idleTimeout time.Duration
	idleTimer   *time.Timer
}

func (c *caller) begin(ctx context.Context, name string, opts []runtime.CallOption) (*call, error) {
	settings, err := runtime.ReadCallOptions(opts...)
	switch {
	case err != nil:
		return nil, err
	case len(settings.Header) > 0:
		return nil, errNoHeaders
	case settings.Progress != nil && c.progress == nil:
		return nil, errNoProgress
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}

	call := &call{meta: mcp.Meta{}, session: c.session, name: name, onProgress: settings.Progress}
	call.ctx, call.cancel = context.WithCancelCause(ctx)
	for key, value := range settings.Meta {
		call.meta[key] = value
	}
	if settings.Timeout != nil && *settings.Timeout > 0 {
		call.idleTimeout = *settings.Timeout
		call.idleTimer = time.AfterFunc(call.idleTimeout, call.expire)
	}
	wantsProgress := call.onProgress != nil || call.idleTimer != nil
	if wantsProgress && c.progress != nil {
		call.router = c.progress
		call.token = "mcpgen-" + strconv.FormatInt(c.progress.lastToken.Add(1), 10)
		call.meta["progressToken"] = call.token
		c.progress.calls.Store(call.token, call)
	}
	return call, nil
}

func (c *call) expire() {
	c.cancel(fmt.Errorf("the server was silent for %v; if it needs longer, raise the timeout (WithTimeout): %w",
		c.idleTimeout, context.DeadlineExceeded))
}

func (c *call) report(params *mcp.ProgressNotificationParams) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reports++
	c.complete = params.Total > 0 && params.Progress >= params.Total
	if c.idleTimer != nil {
		c.idleTimer.Reset(c.idleTimeout)
	}
	if c.onProgress != nil {
		c.onProgress(runtime.Progress{
			Name: c.name, Progress: params.Progress, Total: params.Total, Message: params.Message,
		})
	}
}

// end releases the call, and returns the SDK's error as the caller should see it.
func (c *call) end(err error) error {
	defer c.cancel(nil)
	if c.router != nil {
		c.awaitLateReports()
		c.router.calls.Delete(c.token)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.onProgress = nil
	if c.idleTimer != nil {
		c.idleTimer.Stop()
		c.idleTimer = nil
	}
	if err == nil {
		return nil
	}
	// The SDK returns the context's error without its cause.
	if cause := context.Cause(c.ctx); errors.Is(err, context.Canceled) && errors.Is(cause, context.DeadlineExceeded) {
		return cause
	}
	return typedError(err)
}

// How long a call that has its reply waits for the next report of progress, and for all of them.
const (
	lateReportGap     = 5 * time.Millisecond
	lateReportTimeout = time.Second
)

// awaitLateReports lets the handler see the reports that the server sent before its reply. The SDK
// queues notifications, lets a reply overtake them, and does not say when its queue is empty.
func (c *call) awaitLateReports() {
	deadline := time.Now().Add(lateReportTimeout)
	for seen := -1; c.ctx.Err() == nil && time.Now().Before(deadline); {
		c.mu.Lock()
		settled := c.onProgress == nil || c.complete || c.reports == seen
		seen = c.reports
		c.mu.Unlock()
		if settled {
			return
		}
		time.Sleep(lateReportGap)
	}
}

// A progressRouter takes the progress of our calls out of one client's notifications.
type progressRouter struct {
	lastToken atomic.Int64
	calls     sync.Map // of *call, by token
}

// routers holds a func() *progressRouter for each weak.Pointer[mcp.Client]. The SDK cannot remove
// middleware, so any number of Callers on one client must share one.
var routers sync.Map

// routerOf returns the router of the client that made the session.
//
// The SDK hands progress to that client, and has no method that leads to it from a session. So this
// reads the session's unexported field. If a later SDK renames the field, the result is nil, and
// calls that ask for progress fail.
func routerOf(session *mcp.ClientSession) *progressRouter {
	field := reflect.ValueOf(session).Elem().FieldByName("client")
	if !field.IsValid() || field.Type() != reflect.TypeFor[*mcp.Client]() {
		return nil
	}
	client := (*mcp.Client)(field.UnsafePointer())
	key := weak.Make(client)
	stored, known := routers.LoadOrStore(key, sync.OnceValue(func() *progressRouter {
		router := new(progressRouter)
		key.Value().AddReceivingMiddleware(router.middleware)
		return router
	}))
	router := stored.(func() *progressRouter)()
	if !known {
		goruntime.AddCleanup(client, routers.Delete, any(key))
	}
	return router
}

func (r *progressRouter) middleware(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		if params, ok := req.GetParams().(*mcp.ProgressNotificationParams); ok && params != nil {
			token, _ := params.ProgressToken.(string)
			// One server must not speak for a call to another.
			if found, ok := r.calls.Load(token); ok && found.(*call).session == req.GetSession() {
				found.(*call).report(params)
			}
		}
		return next(ctx, method, req)
	}
}

package runtime_test

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// memory is a transport of the user's own making. With no socket in the way,
// synctest can run the session's clock, so that hours pass at once and exactly.
type memory struct {
	// call answers tools/call with the given id. It runs in its own goroutine.
	call func(id string, send func(string))
}

type memoryConn struct {
	memory
	receiver transport.Receiver
}

func (m memory) Dial(_ context.Context, r transport.Receiver) (transport.Conn, error) {
	return memoryConn{m, r}, nil
}

func (memoryConn) Close(context.Context) error { return nil }

func (c memoryConn) Send(_ context.Context, m *transport.Message) error {
	id, send := jsonAt(m.Data, "id"), func(message string) { c.receiver.Receive([]byte(message), 0) }
	switch m.Method {
	case "initialize":
		go send(resultMessage(id, greeting(handshake, `{}`)))
	case "tools/call":
		go c.call(id, send)
	}
	return nil
}

func progressMessage(token string) string {
	return noticeMessage("notifications/progress", `{"progressToken":`+token+`,"progress":1}`)
}

func TestHowLongACallMayTake(t *testing.T) {
	silent := func(string, func(string)) {}
	// The runtime uses a request's id as its progress token.
	busy := func(id string, send func(string)) {
		for range 15 {
			time.Sleep(4 * time.Minute)
			send(progressMessage(id))
		}
		send(resultMessage(id, textJSON("ok")))
	}
	slow := func(id string, send func(string)) {
		time.Sleep(time.Hour)
		send(resultMessage(id, textJSON("ok")))
	}
	asking := func(id string, send func(string)) {
		send(`{"jsonrpc":"2.0","id":0,"method":"elicitation/create","params":{"message":"","requestedSchema":` + stayForm + `}}`)
		time.Sleep(time.Hour + time.Minute)
		send(resultMessage(id, textJSON("ok")))
	}
	dawdler := runtime.WithElicitation(func(ctx context.Context, req *runtime.ElicitRequest) (*runtime.ElicitResult, error) {
		time.Sleep(time.Hour)
		return answerStay(ctx, req)
	})
	for name, c := range map[string]struct {
		server   func(string, func(string))
		session  []runtime.Option
		call     []runtime.CallOption
		deadline time.Duration
		lasts    time.Duration
		succeeds bool
	}{
		"silence fails after five minutes":   {server: silent, lasts: 5 * time.Minute},
		"progress keeps a call alive":        {server: busy, lasts: time.Hour, succeeds: true},
		"a deadline lifts the default":       {server: slow, deadline: 2 * time.Hour, lasts: time.Hour, succeeds: true},
		"progress does not move a deadline":  {server: busy, deadline: 10 * time.Minute, lasts: 10 * time.Minute},
		"the session's timeout":              {server: busy, session: []runtime.Option{runtime.WithTimeout(time.Minute)}, lasts: time.Minute},
		"zero turns it off":                  {server: slow, call: []runtime.CallOption{runtime.WithTimeout(0)}, lasts: time.Hour, succeeds: true},
		"a person's thinking is not counted": {server: asking, session: []runtime.Option{dawdler}, lasts: time.Hour + time.Minute, succeeds: true},
		"a call's timeout beats the session's": {
			server: silent, session: []runtime.Option{runtime.WithTimeout(time.Second)}, call: []runtime.CallOption{runtime.WithTimeout(time.Hour)}, lasts: time.Hour,
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				opened := time.Now()
				session, err := runtime.Connect(t.Context(), memory{c.server}, c.session...)
				must(t, err)
				equal(t, "cost of silence on the probe", time.Since(opened), 2*time.Second)
				ctx := t.Context()
				if c.deadline > 0 {
					var cancel context.CancelFunc
					ctx, cancel = context.WithTimeout(ctx, c.deadline)
					defer cancel()
				}

				began := time.Now()
				_, err = session.CallTool(ctx, "any", nil, c.call...)
				equal(t, "time taken", time.Since(began), c.lasts)
				if c.succeeds {
					must(t, err)
				} else {
					wantIs(t, err, context.DeadlineExceeded)
					wantIs(t, err, runtime.ErrOutcomeUnknown)
				}
				must(t, session.Close())
				time.Sleep(2 * time.Hour) // lets the server finish
			})
		})
	}
}

func TestHandlerThatListsOnEveryChangeIsPaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The server announces a change with every answer, and the handler asks again each time.
		session, err := runtime.Connect(t.Context(), memory{func(id string, send func(string)) {
			time.Sleep(time.Millisecond)
			send(toolsChanged)
			send(resultMessage(id, textJSON("ok")))
		}})
		must(t, err)
		turns := 0
		session.OnListChanged(func(runtime.List) {
			turns++
			_, _ = session.CallTool(t.Context(), "any", nil)
		})
		_, err = session.CallTool(t.Context(), "any", nil)
		must(t, err)
		time.Sleep(3 * time.Minute)
		must(t, session.Close())
		time.Sleep(time.Minute)
		if turns < 10 || turns > 200 {
			t.Errorf("the handler ran %d times in three minutes", turns)
		}
	})
}

func TestCallIsNotHeldByAnotherCallsListing(t *testing.T) {
	t.Parallel()
	listing := inbox[bool]()
	st := play(t, mcptest.Streamable, script{discover: discovered, "tools/list": func(x *exchange) {
		listing <- true
		x.hold()
	}})
	session := st.connect()
	patient := callInBackground(t.Context(), session, "any", runtime.WithTimeout(0))
	await(t, listing, "the listing")

	err := await(t, callInBackground(t.Context(), session, "any", runtime.WithTimeout(20*time.Millisecond)), "the hasty call")
	wantIs(t, err, context.DeadlineExceeded)
	wantNot(t, err, runtime.ErrOutcomeUnknown)
	must(t, session.Close())
	wantIs(t, await(t, patient, "the patient call"), runtime.ErrClosed)
}

func TestReplyArrivesThoughItsPostIsNeverAcknowledged(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.SSE, script{"tools/call": func(x *exchange) {
		x.usual()
		x.block()
	}})
	wantText(t, st.connect(), "any", "ok")
}

func TestResponseBodyThatNeverEnds(t *testing.T) {
	overCases(t, map[string]int{"200": http.StatusOK, "500": http.StatusInternalServerError}, func(t *testing.T, status int) {
		st := play(t, mcptest.Streamable, script{"tools/call": func(x *exchange) {
			x.respond(status, "application/json", `{"jsonrpc":`)
			_ = http.NewResponseController(x.w).Flush()
			x.block()
		}})
		wantIs(t, callError(t, st.connect(), "any", runtime.WithTimeout(time.Second)), runtime.ErrOutcomeUnknown)
	})
}

// slowLogin is a transport whose user takes an hour to log in.
type slowLogin struct{ memory }

func (s slowLogin) Dial(ctx context.Context, r transport.Receiver) (transport.Conn, error) {
	resume, _ := transport.AwaitUser(ctx)
	time.Sleep(time.Hour)
	resume()
	return s.memory.Dial(ctx, r)
}

func TestLoggingInDoesNotCountAsConnecting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		session, err := runtime.Connect(t.Context(), slowLogin{})
		must(t, err)
		must(t, session.Close())
	})
}

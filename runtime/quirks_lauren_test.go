package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// lauren is a mock of a server built on the Python library lauren-mcp and mounted
// at /mcp. It is written from a list of that library's departures from the
// protocol, and is not the library itself.
type lauren struct {
	t *testing.T
	// sessionless is the library's "stateless" mode of Streamable HTTP.
	sessionless bool
	// began and cancelled report on the tool "wait".
	began, cancelled chan bool
	answers          chan string
	sessions         sync.Map
}

type laurenSession struct {
	mu          sync.Mutex
	initialized bool
	urlCapable  bool
	waiting     string
	events      chan string
}

func (l *lauren) handle(s *laurenSession, data []byte, send func(string)) {
	id, params := jsonAt(data, "id"), []byte(jsonAt(data, "params"))
	method := strings.Trim(jsonAt(data, "method"), `"`)
	if method == discover {
		record(l.t, stateless, data)
	} else if method != "$/cancelRequest" { // which is in no revision
		record(l.t, handshake, data)
	}
	s.mu.Lock()
	initialized := s.initialized || l.sessionless
	switch method {
	case "initialize":
		s.urlCapable = jsonAt(params, "capabilities", "elicitation", "urlElicitation") == "true"
	case "notifications/initialized":
		s.initialized = true
	case "$/cancelRequest":
		if jsonAt(params, "id") == s.waiting {
			l.cancelled <- true
		}
	case "tools/call":
		s.waiting = id
	case "":
		l.answers <- jsonAt(data, "result")
	}
	s.mu.Unlock()

	switch {
	case data[0] == '[':
		l.t.Errorf("the client sent a batch: %s", data)
	case id == "" || method == "":
	case method == "initialize":
		send(resultMessage(id, greeting(handshake, `{"tools":{},"resources":{}}`)))
	case !initialized:
		send(errorMessage(id, runtime.CodeInvalidRequest, "not initialized", ""))
	case method == "tools/list":
		send(resultMessage(id, `{"tools":[{"name":"bays","inputSchema":{"type":"object"},"tags":["depot"]}]}`))
	case method == "resources/list":
		send(resultMessage(id, `{"resources":[{"name":"map","uri":"/map"},{"name":"bay","uri":"/bays/{bay_id}"}]}`))
	case method == "resources/read":
		send(resultMessage(id, `{"contents":[{"uri":`+jsonAt(params, "uri")+`,"text":`+jsonAt(params, "uri")+`}]}`))
	case method == "tools/call":
		l.call(s, id, jsonAt(params, "name"), send)
	default:
		send(errorMessage(id, runtime.CodeMethodNotFound, "method not found", ""))
	}
}

func (l *lauren) call(s *laurenSession, id, name string, send func(string)) {
	switch {
	case name == `"bays"`:
		send(resultMessage(id, `{"content":[{"type":"text","text":"[1, 2]"}],"structuredContent":{"result":[1,2]}}`))
	case name == `"wait"`:
		send(noticeMessage("notifications/progress", `{"progressToken":0,"progress":0}`))
		l.began <- true
		<-l.t.Context().Done()
	case name == `"visit"` && s.urlCapable:
		send(`{"jsonrpc":"2.0","id":"srv-1","method":"elicitation/create","params":{"message":"Pay","requestedUrl":"https://pay.example/7"}}`)
		select {
		case answer := <-l.answers:
			send(resultMessage(id, textJSON(answer)))
		case <-l.t.Context().Done():
		}
	default:
		send(errorMessage(id, runtime.CodeInternalError, "not for you", `{"type":"FORBIDDEN"}`))
	}
}

// serveWebSocket runs requests one after another, on the reader.
func (l *lauren) serveWebSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	for s := new(laurenSession); ; {
		kind, data, err := conn.ReadMessage()
		if err != nil || kind != websocket.TextMessage {
			return
		}
		l.handle(s, data, func(m string) { _ = conn.WriteMessage(websocket.TextMessage, []byte(m)) })
	}
}

func (l *lauren) open() (string, *laurenSession) {
	s := &laurenSession{events: inbox[string]()}
	id := fmt.Sprintf("session-%p", s)
	l.sessions.Store(id, s)
	return id, s
}

// find returns the request's session, or refuses in JSON that is not JSON-RPC.
func (l *lauren) find(w http.ResponseWriter, r *http.Request) *laurenSession {
	id, status := r.Header.Get("Mcp-Session-Id"), http.StatusNotFound
	if s, ok := l.sessions.Load(id); ok {
		return s.(*laurenSession)
	}
	if id == "" {
		status = http.StatusBadRequest
	}
	(&exchange{w: w}).respond(status, "application/json", `{"error":"no such session"}`)
	return nil
}

func (l *lauren) serveEvents(w http.ResponseWriter, r *http.Request) {
	id, s := l.open()
	stream := &exchange{w: w}
	stream.write("event: endpoint\ndata: {\"session_id\": \"" + id + "\"}\n\n")
	for {
		select {
		case m := <-s.events:
			stream.write("event: message\ndata: " + m + "\n\n")
		case <-r.Context().Done():
			return
		}
	}
}

// serveEventsPost acknowledges only once the handler has finished.
func (l *lauren) serveEventsPost(w http.ResponseWriter, r *http.Request) {
	data, _ := io.ReadAll(r.Body)
	if s := l.find(w, r); s != nil {
		l.handle(s, data, into(s.events))
		w.WriteHeader(http.StatusAccepted)
	}
}

func (l *lauren) servePost(w http.ResponseWriter, r *http.Request) {
	data, _ := io.ReadAll(r.Body)
	s := &laurenSession{urlCapable: true}
	switch {
	case l.sessionless:
	case jsonAt(data, "method") == `"initialize"`:
		var id string
		id, s = l.open()
		w.Header().Set("Mcp-Session-Id", id)
	default:
		if s = l.find(w, r); s == nil {
			return
		}
	}
	stream := &exchange{w: w}
	l.handle(s, data, func(m string) { stream.write("data: " + m + "\n\n") })
	if !stream.wrote {
		w.WriteHeader(http.StatusAccepted)
	}
}

// startLauren returns the mock, and the URL that the library's manual gives for the transport.
func startLauren(t *testing.T, kind mcptest.Kind, sessionless bool) (*lauren, string) {
	l := &lauren{t: t, sessionless: sessionless, began: inbox[bool](), cancelled: inbox[bool](), answers: inbox[string]()}
	routes := http.NewServeMux()
	server := httptest.NewServer(routes)
	t.Cleanup(server.Close)
	switch kind {
	case mcptest.WebSocket:
		routes.HandleFunc("GET /mcp/ws", l.serveWebSocket)
		return l, "ws" + strings.TrimPrefix(server.URL, "http") + "/mcp/ws"
	case mcptest.SSE:
		routes.HandleFunc("GET /mcp/sse", l.serveEvents)
		routes.HandleFunc("POST /mcp/{$}", l.serveEventsPost)
	default:
		routes.HandleFunc("POST /mcp/{$}", l.servePost)
	}
	return l, server.URL + "/mcp"
}

func TestLauren(t *testing.T) {
	type mode struct {
		kind        mcptest.Kind
		sessionless bool
		suffix      string
	}
	overCases(t, map[string]mode{
		"WebSocket":            {kind: mcptest.WebSocket},
		"SSE at the base":      {kind: mcptest.SSE},
		"SSE at the base/":     {kind: mcptest.SSE, suffix: "/"},
		"SSE at the stream":    {kind: mcptest.SSE, suffix: "/sse"},
		"Streamable":           {kind: mcptest.Streamable},
		"Streamable, no state": {kind: mcptest.Streamable, sessionless: true},
	}, func(t *testing.T, m mode) {
		_, url := startLauren(t, m.kind, m.sessionless)
		for _, transport := range []runtime.Transport{webTransport(m.kind, url+m.suffix), runtime.URL(url + m.suffix)} {
			session, ctx := connectOver(t, transport), guard(t)
			equal(t, "tools", listedTools(t, session), []string{"bays"})
			equal(t, "resources", listed(t, session.Resources(ctx), func(r runtime.Resource) string { return r.URI }), []string{"/map"})
			equal(t, "templates", listed(t, session.ResourceTemplates(ctx), func(r runtime.ResourceTemplate) string { return r.URITemplate }),
				[]string{"/bays/{bay_id}"})
			bay, err := session.ReadResource(ctx, "/bays/7")
			must(t, err)
			equal(t, "bay", bay.Text(), "/bays/7")

			result, err := session.CallTool(ctx, "bays", nil)
			must(t, err)
			var bays []int
			must(t, result.Decode(&bays))
			equal(t, "wrapped list", bays, []int{1, 2})
			equal(t, "refusal", wantAs[*runtime.RPCError](t, callError(t, session, "guarded")).Data, json.RawMessage(`{"type":"FORBIDDEN"}`))
		}
	})
}

func TestLaurenSessionIsRenewed(t *testing.T) {
	overKinds(t, eventKinds, func(t *testing.T, kind mcptest.Kind) {
		l, url := startLauren(t, kind, false)
		session := connectOver(t, runtime.URL(url))
		l.sessions.Clear()
		wantText(t, session, "bays", "[1, 2]")
	})
}

func TestLaurenCancellation(t *testing.T) {
	overKinds(t, webKinds, func(t *testing.T, kind mcptest.Kind) {
		l, url := startLauren(t, kind, false)
		session := connectOver(t, runtime.URL(url))
		ctx, cancel := context.WithCancel(guard(t))
		call := callInBackground(ctx, session, "wait")
		await(t, l.began, "the tool")
		cancel()
		wantIs(t, await(t, call, "the cancelled call"), context.Canceled)
		// Only on Streamable HTTP can the server hear of it.
		if kind == mcptest.Streamable {
			await(t, l.cancelled, "$/cancelRequest")
		}
	})
}

func TestLaurenURLElicitation(t *testing.T) {
	t.Parallel()
	_, url := startLauren(t, mcptest.Streamable, false)
	pages := inbox[runtime.ElicitRequest]()
	session := connectOver(t, runtime.URL(url), runtime.WithElicitation(func(_ context.Context, req *runtime.ElicitRequest) (*runtime.ElicitResult, error) {
		pages <- *req
		return &runtime.ElicitResult{Action: runtime.ElicitAccept}, nil
	}))
	wantText(t, session, "visit", `{"action":"accept"}`)
	wantNext(t, pages, runtime.ElicitRequest{Mode: runtime.ElicitURL, Message: "Pay", URL: "https://pay.example/7"})
}

package runtime_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// A script says how a stage misbehaves: by JSON-RPC method, by HTTP method for
// GET and DELETE, or on one of the events below. Whatever it leaves out gets the
// answer of a plain 2025-11-25 server. On a two-way link a step runs on the
// reader, so one that blocks stops the server reading.
type script map[string]func(*exchange)

const (
	onStart    = "(start)"    // a link has opened
	onResponse = "(response)" // the client has answered a request
	onEOF      = "(eof)"      // stdin has ended
)

// A stage is a server that works in raw bytes, for what mcptest is too well-behaved to do.
type stage struct {
	t      *testing.T
	kind   mcptest.Kind
	script script
	// url is the MCP endpoint, or for stdio the address that puppets dial.
	url string
	// started delivers each link as it opens.
	started chan *link
	// ending is closed when the test is over.
	ending chan struct{}

	mu      sync.Mutex
	version string
	counts  map[string]int
	links   []*link
}

// play starts a stage that lasts until the test ends.
func play(t *testing.T, kind mcptest.Kind, steps script) *stage {
	t.Helper()
	st := &stage{
		t: t, kind: kind, script: steps, version: handshake,
		counts: map[string]int{}, started: inbox[*link](), ending: make(chan struct{}),
	}
	if kind == mcptest.Stdio {
		st.listenForPuppets()
	} else {
		st.listenForHTTP()
	}
	return st
}

func (st *stage) command() []string { return puppetCommand(roleServer, st.url) }

func (st *stage) transport() runtime.Transport {
	if st.kind == mcptest.Stdio {
		return runtime.Stdio(st.command())
	}
	return webTransport(st.kind, st.url)
}

func webTransport(kind mcptest.Kind, url string, opts ...runtime.HTTPOption) runtime.Transport {
	switch kind {
	case mcptest.WebSocket:
		return runtime.WebSocket(url, opts...)
	case mcptest.SSE:
		return runtime.SSE(url, opts...)
	default:
		return runtime.StreamableHTTP(url, opts...)
	}
}

func (st *stage) connect(opts ...runtime.Option) *runtime.Session {
	st.t.Helper()
	return connectOver(st.t, st.transport(), opts...)
}

func (st *stage) speaks() string {
	st.mu.Lock()
	defer st.mu.Unlock()
	return st.version
}

// count returns how often a method or an event has come.
func (st *stage) count(step string) int {
	st.mu.Lock()
	defer st.mu.Unlock()
	return st.counts[step]
}

func (st *stage) wantCount(step string, want int) {
	st.t.Helper()
	if got := st.count(step); got != want {
		st.t.Errorf("the server saw %s %d times, want %d", step, got, want)
	}
}

// receive runs the step for one message from the client.
func (st *stage) receive(x *exchange, data []byte) {
	var m struct {
		ID     json.RawMessage
		Method string
		Params json.RawMessage
	}
	if err := json.Unmarshal(data, &m); err != nil {
		st.t.Errorf("the client sent %.200q: %v", data, err)
		return
	}
	x.raw, x.id, x.method, x.params = data, string(m.ID), m.Method, m.Params

	if !strings.Contains(m.Method, "bays/") { // the tests' own extension is in no schema
		record(st.t, cmp.Or(x.text("_meta", "io.modelcontextprotocol/protocolVersion"), x.text("protocolVersion"), st.speaks()), data)
	}
	st.run(x, cmp.Or(m.Method, onResponse))
}

func (st *stage) run(x *exchange, step string) {
	st.mu.Lock()
	st.counts[step]++
	x.stage, x.step, x.n = st, step, st.counts[step]
	st.mu.Unlock()
	if act := st.script[step]; act != nil {
		act(x)
	} else {
		x.usual()
	}
}

// An exchange is one message or event on a stage, and the means to answer it.
type exchange struct {
	stage *stage
	step  string
	// n counts this step's turns, from 1.
	n int

	raw, params []byte
	id, method  string

	// link is nil on Streamable HTTP.
	*link
	// w and r are set for what came by HTTP.
	w     http.ResponseWriter
	r     *http.Request
	wrote bool
}

// text returns the string at a path in the params.
func (x *exchange) text(path ...string) string {
	var text string
	_ = json.Unmarshal([]byte(jsonAt(x.params, path...)), &text)
	return text
}

const everyCapability = `{"tools":{"listChanged":true},"resources":{"subscribe":true},"prompts":{},"logging":{}}`

// usual does what a plain server would.
func (x *exchange) usual() {
	switch x.step {
	case "initialize":
		if x.stage.speaks() == stateless { // the probe was answered, but slowly
			x.fail(runtime.CodeMethodNotFound, "initialize is gone")
			return
		}
		x.greet(handshake, everyCapability)
	case "tools/list":
		x.reply(`{"tools":[]}`)
	case "tools/call":
		x.replyText("ok")
	case "ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe":
		x.reply(`{}`)
	case onStart:
		if x.stage.kind == mcptest.SSE {
			x.write("event: endpoint\ndata: " + x.endpoint() + "\n\n")
		}
	case onEOF:
		x.exit(0)
	case http.MethodGet:
		x.respond(http.StatusMethodNotAllowed, "text/plain", "")
	default:
		if x.method != "" && x.id != "" {
			x.fail(runtime.CodeMethodNotFound, "method not found")
		}
	}
}

// greet answers initialize. On Streamable HTTP the session's id is "session-N".
func (x *exchange) greet(version, capabilities string) {
	x.stage.mu.Lock()
	if version <= handshake && version >= "2024" {
		x.stage.version = version
	}
	x.stage.mu.Unlock()
	if x.link == nil {
		x.w.Header().Set("Mcp-Session-Id", "session-"+strconv.Itoa(x.n))
	}
	x.reply(greeting(version, capabilities))
}

func greeting(version, capabilities string) string {
	return fmt.Sprintf(`{"protocolVersion":%q,"capabilities":%s,"serverInfo":{"name":"stage","version":"1"}}`, version, capabilities)
}

// discovered answers server/discover as a stateless server does.
func discovered(x *exchange) { x.discover(everyCapability) }

func (x *exchange) discover(capabilities string) {
	x.stage.mu.Lock()
	x.stage.version = stateless
	x.stage.mu.Unlock()
	x.reply(`{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":` + capabilities + `,"ttlMs":0,"cacheScope":"public"}`)
}

// firstThen acts in one way on the step's first turn, and in another on later ones.
func firstThen(first, later func(*exchange)) func(*exchange) {
	return func(x *exchange) {
		if x.n == 1 {
			first(x)
		} else {
			later(x)
		}
	}
}

func firstTime(act func(*exchange)) func(*exchange) { return firstThen(act, (*exchange).usual) }

func failing(code int, message string) func(*exchange) {
	return func(x *exchange) { x.fail(code, message) }
}

func replying(result string) func(*exchange) { return func(x *exchange) { x.reply(result) } }

func responding(status int, contentType, body string) func(*exchange) {
	return func(x *exchange) { x.respond(status, contentType, body) }
}

func resultMessage(id, result string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"result":` + result + `}`
}

func errorMessage(id string, code int, message, data string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q,"data":%s}}`, id, code, message, cmp.Or(data, "null"))
}

func noticeMessage(method, params string) string {
	return `{"jsonrpc":"2.0","method":"` + method + `","params":` + params + `}`
}

func textJSON(text string) string {
	return `{"content":[{"type":"text","text":` + strconv.Quote(text) + `}]}`
}

func (x *exchange) reply(result string)           { x.send(resultMessage(x.id, result)) }
func (x *exchange) replyText(text string)         { x.reply(textJSON(text)) }
func (x *exchange) fail(code int, message string) { x.send(errorMessage(x.id, code, message, "")) }

// send frames one message for the transport.
func (x *exchange) send(message string) {
	switch x.stage.kind {
	case mcptest.Stdio:
		x.write(message + "\n")
	case mcptest.WebSocket:
		x.write(message)
	case mcptest.StreamableJSON:
		x.respond(http.StatusOK, "application/json", message)
	default:
		x.write("event: message\ndata: " + message + "\n\n")
	}
}

// write puts raw text on stdout, in a frame, or on the event stream.
func (x *exchange) write(text string) {
	if x.link != nil {
		x.link.write(text)
		return
	}
	if !x.wrote {
		x.wrote = true
		x.w.Header().Set("Content-Type", "text/event-stream")
	}
	_, _ = io.WriteString(x.w, text)
	_ = http.NewResponseController(x.w).Flush()
}

// respond writes a whole HTTP response.
func (x *exchange) respond(status int, contentType, body string) {
	x.wrote = true
	x.w.Header().Set("Content-Type", contentType)
	x.w.WriteHeader(status)
	_, _ = io.WriteString(x.w, body)
}

// hold leaves a request unanswered. Only Streamable HTTP has to wait for that.
func (x *exchange) hold() {
	if x.link == nil {
		x.block()
	}
}

// block waits until the client abandons the HTTP request, or the test ends.
func (x *exchange) block() {
	var abandoned <-chan struct{}
	if x.r != nil {
		abandoned = x.r.Context().Done()
	}
	select {
	case <-abandoned:
	case <-x.stage.ending:
	}
}

// drop breaks the connection; a child exits with status 3.
func (x *exchange) drop() {
	if x.link == nil {
		panic(http.ErrAbortHandler)
	}
	x.cut()
}

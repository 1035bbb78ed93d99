package runtime_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// HTTP/2's frame types and error codes.
const (
	frameReset, frameGoAway = 3, 7

	codeNoError, codeProtocolError, codeInternalError, codeRefusedStream = 0, 1, 2, 7
)

func frame(kind byte, stream uint32, payload ...uint32) []byte {
	data, _ := binary.Append([]byte{0, 0, byte(4 * len(payload)), kind, 0}, binary.BigEndian, append([]uint32{stream}, payload...))
	return data
}

// A resetListener puts other frames in place of the reset with which net/http reports an aborted handler.
type resetListener struct {
	net.Listener
	instead func(stream uint32) []byte
}

func (l resetListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return &resetConn{conn, l.instead}, err
}

type resetConn struct {
	net.Conn
	instead func(stream uint32) []byte
}

func (c resetConn) Write(p []byte) (int, error) {
	data := p
	if before, rest, found := bytes.Cut(p, []byte{0, 0, 4, frameReset, 0}); found && len(rest) >= 8 && rest[7] == codeInternalError {
		data = bytes.Join([][]byte{before, c.instead(binary.BigEndian.Uint32(rest)), rest[8:]}, nil)
	}
	_, err := c.Conn.Write(data)
	return len(p), err
}

func TestHTTP2RepeatsOnlyWhatTheServerDidNotTake(t *testing.T) {
	type ending struct {
		frame func(stream uint32) []byte
		taken bool
	}
	reset := func(code uint32) func(uint32) []byte {
		return func(stream uint32) []byte { return frame(frameReset, stream, code) }
	}
	overCases(t, map[string]ending{
		"protocol error": {reset(codeProtocolError), true},
		"internal error": {reset(codeInternalError), true},
		"refused stream": {reset(codeRefusedStream), false},
		"going away":     {func(stream uint32) []byte { return frame(frameGoAway, 0, stream-2, codeNoError) }, false},
	}, func(t *testing.T, end ending) {
		for _, path := range []string{"/mcp", "/sse"} {
			var calls atomic.Int32
			server, _ := exampleServer()
			web := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				if jsonAt(body, "method") == `"tools/call"` && calls.Add(1) == 1 {
					panic(http.ErrAbortHandler)
				}
				r.Body = io.NopCloser(bytes.NewReader(body))
				server.ServeHTTP(w, r)
			}))
			protocols := new(http.Protocols)
			protocols.SetUnencryptedHTTP2(true)
			web.Listener, web.Config.Protocols = resetListener{web.Listener, end.frame}, protocols
			web.Start()
			client := &http.Client{Transport: &http.Transport{Protocols: protocols}}
			t.Cleanup(func() {
				server.Close()
				web.CloseClientConnections()
				web.Close()
			})
			kind := map[string]mcptest.Kind{"/mcp": mcptest.Streamable, "/sse": mcptest.SSE}[path]
			// With no retries of the session's own, only the transport can repeat the call.
			session := connectOver(t, webTransport(kind, web.URL+path, runtime.WithHTTPClient(client)), runtime.WithMaxRetries(0))

			_, err := session.CallTool(guard(t), "stock", map[string]string{"item": "nails"})
			if end.taken {
				wantIs(t, err, runtime.ErrOutcomeUnknown)
				equal(t, "calls", calls.Load(), 1)
			} else {
				must(t, err)
				equal(t, "calls", calls.Load(), 2)
			}
		}
	})
}

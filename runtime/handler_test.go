package runtime_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func ExampleHandler() {
	server := &mcptest.Server{Info: runtime.Implementation{Name: "depot"}} // any http.Handler
	defer server.Close()

	session, err := runtime.Connect(context.Background(), runtime.Handler(server))
	if err != nil {
		panic(err)
	}
	defer session.Close()
	fmt.Println(session.ServerInfo().Name)
	// Output: depot
}

func TestHandlerStreamsAndIsCancelled(t *testing.T) {
	overCases(t, map[string]string{handshake: handshake, stateless: stateless}, func(t *testing.T, version string) {
		p := newPairing(t, handlerKind, version)
		t.Cleanup(p.server.Close)
		wait, _, ended := waiter()
		p.tool("wait", func(ctx context.Context, req *mcptest.Request) (string, error) {
			req.Progress(1, 2, "halfway")
			return wait(ctx, req)
		})
		ctx, cancel := context.WithCancel(guard(t))
		session := connectOver(t, runtime.Handler(p.server))
		_, err := session.CallTool(ctx, "wait", nil, runtime.WithProgress(func(runtime.Progress) { cancel() }))
		wantIs(t, err, context.Canceled)
		await(t, ended, "the tool to be cancelled")
	})
}

func TestHandlerBehindARouter(t *testing.T) {
	t.Parallel()
	p := newPairing(t, handlerKind, handshake)
	t.Cleanup(p.server.Close)
	router := http.NewServeMux()
	router.HandleFunc("/api/", func(w http.ResponseWriter, r *http.Request) {
		host, _, _ := net.SplitHostPort(r.RemoteAddr)
		equal(t, "peer and token", host+" "+r.Header.Get("Authorization"), "127.0.0.1 Bearer t0k")
		http.StripPrefix("/api", p.server).ServeHTTP(w, r)
	})
	wantText(t, connectOver(t, runtime.HandlerAt("/api/mcp", router, runtime.WithBearerToken("t0k"))), "hello", "hello")
	equal(t, "status", wantAs[*runtime.HTTPError](t, connectError(t, runtime.Handler(router))).StatusCode, 404)
	wantMention(t, connectError(t, runtime.Handler(nil)), "nil")
}

package main

import (
	"context"
	"io"
	"net/http"

	"github.com/mcpgen/mcpgen/interop/bench/shop"
	"github.com/mcpgen/mcpgen/runtime"
)

// A client is one of the libraries under comparison.
type client struct {
	name    string
	connect connector
}

// A connector opens a session, and returns the workload bound to it.
type connector func(context.Context, endpoint, workload) (operation, io.Closer, error)

type operation func(context.Context) error

// The order is that of the tables' columns.
var clients = []client{
	{"mcpgen", connectOurs},
	{"Go SDK", peerClient(connectGoSDK)},
	{"mcp-go", peerClient(connectMCPGo)},
}

// connectOurs passes no option but a shared pool: our client is measured as it comes.
func connectOurs(ctx context.Context, e endpoint, w workload) (operation, io.Closer, error) {
	var transport runtime.Transport
	switch e.Link {
	case stdio:
		transport = runtime.Stdio(e.Command)
	case streamable, framed:
		transport = runtime.StreamableHTTP(e.URL)
		if e.Pooled {
			transport = runtime.StreamableHTTP(e.URL, runtime.WithHTTPClient(pooledHTTP))
		}
	case legacySSE:
		transport = runtime.SSE(e.URL)
	case webSocket:
		transport = runtime.WebSocket(e.URL)
	}
	c, err := shop.Connect(ctx, transport)
	return func(ctx context.Context) error { return w.ours(ctx, c) }, c, err
}

// A peer is a session of another Go library, used in its fastest ordinary way.
type peer interface {
	io.Closer
	call(ctx context.Context, tool string, arguments any) (peerResult, error)
	toolNames(ctx context.Context) ([]string, error)
}

type peerResult interface {
	// payload returns the result's JSON by the library's cheapest route.
	payload() []byte
	structured() any
	text() string
	image() ([]byte, error)
}

func peerClient(connect func(context.Context, endpoint) (peer, error)) connector {
	return func(ctx context.Context, e endpoint, w workload) (operation, io.Closer, error) {
		p, err := connect(ctx, e)
		return func(ctx context.Context) error { return w.peer(ctx, p) }, p, err
	}
}

// pooledHTTP serves the peers and the floor. With net/http's default of two idle
// connections, concurrent callers would spend their time dialling.
var pooledHTTP = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}}

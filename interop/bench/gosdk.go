package main

import (
	"context"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type goSDK struct{ *mcp.ClientSession }

func connectGoSDK(ctx context.Context, e endpoint) (peer, error) {
	var transport mcp.Transport
	switch e.Link {
	case stdio:
		transport = &mcp.CommandTransport{Command: exec.Command(e.Command[0], e.Command[1:]...)}
	case streamable, framed:
		transport = &mcp.StreamableClientTransport{Endpoint: e.URL, HTTPClient: pooledHTTP, DisableStandaloneSSE: true}
	case legacySSE:
		transport = &mcp.SSEClientTransport{Endpoint: e.URL, HTTPClient: pooledHTTP}
	case webSocket:
		transport = goSDKWebSocket(e.URL)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil).Connect(ctx, transport, nil)
	return goSDK{session}, err
}

func (p goSDK) call(ctx context.Context, tool string, arguments any) (peerResult, error) {
	res, err := p.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	return goSDKResult{res}, err
}

func (p goSDK) toolNames(ctx context.Context) ([]string, error) {
	res, err := p.ListTools(ctx, nil)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, tool := range res.Tools {
		names = append(names, tool.Name)
	}
	return names, nil
}

type goSDKResult struct{ *mcp.CallToolResult }

// payload takes the text block: structured content arrives as a map, which
// would have to be encoded again.
func (r goSDKResult) payload() []byte { return []byte(r.text()) }
func (r goSDKResult) structured() any { return r.StructuredContent }
func (r goSDKResult) text() string    { return r.Content[0].(*mcp.TextContent).Text }

func (r goSDKResult) image() ([]byte, error) { return r.Content[0].(*mcp.ImageContent).Data, nil }

// goSDKWebSocket is the transport that a user of the SDK, which has none, would write.
type goSDKWebSocket string

func (url goSDKWebSocket) Connect(ctx context.Context) (mcp.Connection, error) {
	s, err := dialSocket(ctx, string(url))
	return goSDKSocket{s}, err
}

type goSDKSocket struct{ *socket }

func (goSDKSocket) SessionID() string { return "" }

func (s goSDKSocket) Read(context.Context) (jsonrpc.Message, error) {
	_, data, err := s.conn.ReadMessage()
	if err != nil {
		return nil, err
	}
	return jsonrpc.DecodeMessage(data)
}

func (s goSDKSocket) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	_, err = s.socket.Write(data)
	return err
}

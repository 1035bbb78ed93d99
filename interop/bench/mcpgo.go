package main

import (
	"context"
	"encoding/base64"

	mcpclient "github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

type mcpGo struct{ *mcpclient.Client }

func mcpGoTransport(ctx context.Context, e endpoint) (transport.Interface, error) {
	switch e.Link {
	case stdio:
		return transport.NewStdio(e.Command[0], nil, e.Command[1:]...), nil
	case legacySSE:
		return transport.NewSSE(e.URL, transport.WithHTTPClient(pooledHTTP))
	case webSocket:
		s, err := dialSocket(ctx, e.URL)
		return transport.NewIO(s, s, nil), err
	default:
		return transport.NewStreamableHTTP(e.URL, transport.WithHTTPBasicClient(pooledHTTP))
	}
}

func connectMCPGo(ctx context.Context, e endpoint) (peer, error) {
	t, err := mcpGoTransport(ctx, e)
	if err != nil {
		return nil, err
	}
	c := mcpclient.NewClient(t)
	if err := c.Start(ctx); err != nil {
		return nil, err
	}
	_, err = c.Initialize(ctx, mcp.InitializeRequest{Params: mcp.InitializeParams{
		ClientInfo: mcp.Implementation{Name: "bench", Version: "1"},
	}})
	return mcpGo{c}, err
}

func (p mcpGo) call(ctx context.Context, tool string, arguments any) (peerResult, error) {
	res, err := p.CallTool(ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: tool, Arguments: arguments}})
	return mcpGoResult{res}, err
}

func (p mcpGo) toolNames(ctx context.Context) ([]string, error) {
	res, err := p.ListTools(ctx, mcp.ListToolsRequest{})
	if err != nil {
		return nil, err
	}
	var names []string
	for i := range res.Tools {
		names = append(names, res.Tools[i].Name)
	}
	return names, nil
}

type mcpGoResult struct{ *mcp.CallToolResult }

func (r mcpGoResult) payload() []byte {
	if r.RawStructuredContent != nil {
		return r.RawStructuredContent
	}
	return []byte(r.text())
}

func (r mcpGoResult) structured() any { return r.StructuredContent }
func (r mcpGoResult) text() string    { return r.Content[0].(mcp.TextContent).Text }

func (r mcpGoResult) image() ([]byte, error) {
	return base64.StdEncoding.DecodeString(r.Content[0].(mcp.ImageContent).Data)
}

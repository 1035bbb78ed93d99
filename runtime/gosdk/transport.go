package gosdk

import (
	"context"
	"io"
	"net"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// Transport reaches server in this process, with no socket or child. Each connection is a session
// of its own on the server, and ends with the [runtime.Session]. Messages still travel as JSON,
// so a test sees what a real client would.
func Transport(server *mcp.Server) runtime.Transport {
	return runtime.Stream(func(ctx context.Context) (io.ReadWriteCloser, error) {
		ours, theirs := net.Pipe()
		link := &mcp.IOTransport{Reader: theirs, Writer: theirs, MaxLineLength: transport.MaxMessageSize}
		// The context bounds the dialling, not the server's session.
		if _, err := server.Connect(context.WithoutCancel(ctx), link, nil); err != nil {
			return nil, err
		}
		return ours, nil
	})
}

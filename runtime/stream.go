package runtime

import (
	"context"
	"io"

	"github.com/mcpgen/mcpgen/runtime/internal/stdio"
)

// Stream reaches a server over any two-way stream, such as a Unix socket, an ssh channel or a pipe.
// Messages are framed as on stdio, one to a line.
//
// The session calls dial for each connection, so again after one breaks, and closes what it returns.
// The context bounds the dialling alone: the stream must outlive it. The stream is read and written at
// the same time, and its Close should interrupt both, as that of a [net.Conn] does.
func Stream(dial func(context.Context) (io.ReadWriteCloser, error)) Transport {
	return stdio.Stream(dial)
}

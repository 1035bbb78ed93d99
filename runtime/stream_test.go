package runtime_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
)

// serveLines is a server of the handshake era, whose every tool answers through call.
func serveLines(stream io.ReadWriteCloser, call func(id string) string) {
	defer stream.Close()
	for lines := bufio.NewScanner(stream); lines.Scan(); {
		switch id := jsonAt(lines.Bytes(), "id"); jsonAt(lines.Bytes(), "method") {
		case `"initialize"`:
			fmt.Fprintln(stream, resultMessage(id, greeting(handshake, `{"tools":{}}`)))
		case `"tools/call"`:
			fmt.Fprintln(stream, call(id))
		case `"server/discover"`:
			fmt.Fprintln(stream, errorMessage(id, runtime.CodeMethodNotFound, "unknown", ""))
		}
	}
}

func piped(call func(id string) string) func(context.Context) (io.ReadWriteCloser, error) {
	return func(context.Context) (io.ReadWriteCloser, error) {
		ours, theirs := net.Pipe()
		go serveLines(theirs, call)
		return ours, nil
	}
}

func answerOK(id string) string { return resultMessage(id, textJSON("ok")) }

func ExampleStream() {
	dir, err := os.MkdirTemp("", "mcp")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "socket")
	listener, err := net.Listen("unix", path)
	if err != nil {
		panic(err)
	}
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			serveLines(conn, answerOK)
		}
	}()

	socket := runtime.Stream(func(ctx context.Context) (io.ReadWriteCloser, error) {
		return new(net.Dialer).DialContext(ctx, "unix", path)
	})
	session, err := runtime.Connect(context.Background(), socket)
	if err != nil {
		panic(err)
	}
	defer session.Close()
	fmt.Println(session.ProtocolVersion())
	// Output: 2025-11-25
}

func TestStreamThatCannotOpen(t *testing.T) {
	t.Parallel()
	giving := func(err error) runtime.Transport {
		return runtime.Stream(func(context.Context) (io.ReadWriteCloser, error) { return nil, err })
	}
	wantIs(t, connectError(t, giving(io.ErrClosedPipe)), io.ErrClosedPipe)
	wantMention(t, connectError(t, giving(nil)), "neither a stream nor an error")
	wantMention(t, connectError(t, runtime.Stream(nil)), "nil")
}

func TestStreamThatOpensTooLateIsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, theirs := net.Pipe()
		ctx, cancel := context.WithCancel(t.Context())
		gaveUp := make(chan struct{})
		_, err := runtime.Connect(ctx, runtime.Stream(func(context.Context) (io.ReadWriteCloser, error) {
			cancel()
			<-gaveUp
			return ours, nil
		}))
		wantIs(t, err, context.Canceled)
		close(gaveUp)
		_, err = theirs.Read(make([]byte, 1))
		wantIs(t, err, io.EOF)
	})
}

// A lyingStream passes a tool call on, and then reports that it wrote none of it.
type lyingStream struct{ io.ReadWriteCloser }

func (s lyingStream) Write(p []byte) (int, error) {
	n, err := s.ReadWriteCloser.Write(p)
	if strings.Contains(string(p), "tools/call") {
		return 0, errors.New("the tunnel broke")
	}
	return n, err
}

func TestStreamWriteThatFailsIsNotRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var runs atomic.Int32
		dial := piped(func(string) string {
			runs.Add(1)
			return ""
		})
		session := connectOver(t, runtime.Stream(func(ctx context.Context) (io.ReadWriteCloser, error) {
			stream, err := dial(ctx)
			return lyingStream{stream}, err
		}))
		err := callError(t, session, "pay")
		wantIs(t, err, runtime.ErrOutcomeUnknown)
		wantMention(t, err, "the tunnel broke")
		equal(t, "runs", runs.Load(), 1)
	})
}

func TestStrayBytesBeforeAReply(t *testing.T) {
	const awkward = `a "}" and a \`
	for name, stray := range map[string]string{
		"progress escape":  "\x1b]9;4;3\a",
		"colour":           "\x1b[2K\x1b[0m\r",
		"words":            "Loading... ",
		"a progress bar":   "\r 50%|█████     | [00:01<00:01]",
		"a log object":     `{"level":"info"}`,
		"a Python dict":    `{'a': "`,
		"bytes":            "\x00\xff\xfe",
		"a quoted message": `upstream said {"jsonrpc":"2.0","id":ID,"result":{"content":[]}}` + "\n",
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				session := connectOver(t, runtime.Stream(piped(func(id string) string {
					return strings.ReplaceAll(stray, "ID", id) + resultMessage(id, textJSON(awkward))
				})))
				wantText(t, session, "any", awkward)
			})
		})
	}
}

func TestLoggedTrafficIsNotTakenForAReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		session := connectOver(t, runtime.Stream(piped(func(id string) string {
			return `got {"jsonrpc":"2.0","id":` + id + `,"method":"tools/call"}` + "\ngot " + answerOK(id)
		})))
		wantIs(t, callError(t, session, "any", runtime.WithTimeout(10*time.Second)), context.DeadlineExceeded)
	})
}

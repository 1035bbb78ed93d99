package soak_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

const serveFlag = "-serve"

func TestMain(m *testing.M) {
	if len(os.Args) == 5 && os.Args[1] == serveFlag {
		if err := serve(os.Args[2], os.Args[3], os.Args[4]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	goleak.VerifyTestMain(m)
}

// serverCommand runs the server in a process of its own, so that it can be
// killed and the heap that is measured is the client's. With no addr it uses stdio.
func serverCommand(t *testing.T, version, ledger, addr string) []string {
	self, err := os.Executable()
	referee.Check(t, err)
	return []string{self, serveFlag, version, ledger, addr}
}

// serve notes each run of a call in the ledger before it answers. The write has
// reached the kernel by then, so it survives the process being killed.
func serve(version, ledgerPath, addr string) error {
	ledger, err := os.OpenFile(ledgerPath, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	server := &mcptest.Server{Versions: []string{version}}
	server.AddTool(runtime.Tool{Name: "work"}, func(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		var args order
		if err := req.Bind(&args); err != nil {
			return nil, err
		}
		if _, err := fmt.Fprintln(ledger, args.Number); err != nil {
			return nil, err
		}
		switch args.Fault {
		case faultKill:
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		case faultCut:
			server.Disconnect()
		}
		req.Progress(float64(args.Number), 0, "")
		return runtime.JSONResult(receipt{args.Number, os.Getpid(), strings.Repeat("x", args.Padding)})
	})
	if addr == "" {
		return server.ServeStdio()
	}
	server.Middleware = controlled(server)
	if err := server.Listen(addr); err != nil {
		return err
	}
	// Stdin ends with the test, however the test ends.
	_, _ = os.Stdin.Read(make([]byte, 1))
	return nil
}

type order struct {
	Number  int    `json:"number"`
	Padding int    `json:"padding"`
	Fault   string `json:"fault"`
}

// The faults that the server brings on itself, in the middle of a call.
const (
	faultKill = "kill"
	faultCut  = "cut"
)

type receipt struct {
	Number  int    `json:"number"`
	PID     int    `json:"pid"`
	Padding string `json:"padding"`
}

// A replica is a listening server that can be killed and started again on its port.
type replica struct {
	*referee.Server
	argv []string
}

func startReplica(t *testing.T, version, ledger string) *replica {
	r := &replica{}
	r.Server = referee.Serve(t, func(port string) []string {
		r.argv = serverCommand(t, version, ledger, "127.0.0.1:"+port)
		return r.argv
	})
	t.Cleanup(func() { r.Stop() })
	return r
}

func (r *replica) restart() error {
	r.Stop()
	next, err := referee.Start(r.Port, r.argv)
	if err == nil {
		r.Server = next
	}
	return err
}

package mcptest

import (
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
)

// relayFlag turns any program that links this package into the child process
// of [Server.Command], so that tests need no TestMain.
const relayFlag = "-mcptest.relay"

func init() {
	if len(os.Args) == 3 && os.Args[1] == relayFlag {
		// Unlike os.Exit, this skips the race detector's one-second wait.
		syscall.Exit(relay(os.Args[2]))
	}
}

// relay joins the standard streams to the server at addr, and returns the exit
// status: 0 when stdin ends, 1 when the server goes away.
func relay(addr string) int {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		fmt.Fprintln(os.Stderr, "mcptest:", err)
		return 1
	}
	status := make(chan int)
	go func() {
		if _, err := io.Copy(conn, os.Stdin); err == nil {
			status <- 0
		}
	}()
	go func() {
		_, _ = io.Copy(os.Stdout, conn)
		fmt.Fprintln(os.Stderr, "mcptest: the server cut the connection")
		status <- 1
	}()
	return <-status
}

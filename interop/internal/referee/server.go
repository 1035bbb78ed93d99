package referee

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

const startTimeout = 2 * time.Minute

// Server is a child process that listens on loopback.
type Server struct {
	// Port is the TCP port.
	Port int
	// Addr is 127.0.0.1:PORT.
	Addr string

	cmd    *exec.Cmd
	exited chan struct{}
	stop   sync.Once
	log    lockedBuffer
}

// FreePort returns a loopback port on which nothing listens.
func FreePort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// Start runs argv, which must listen on port, and waits until it does.
func Start(port int, argv []string) (*Server, error) {
	s := &Server{
		Port:   port,
		Addr:   "127.0.0.1:" + strconv.Itoa(port),
		cmd:    exec.Command(argv[0], argv[1:]...),
		exited: make(chan struct{}),
	}
	s.cmd.Stdout, s.cmd.Stderr = &s.log, &s.log
	s.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	s.cmd.WaitDelay = time.Second
	// Supergateway exits when its stdin closes.
	if _, err := s.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = s.cmd.Wait() // A server ends by being killed, so its status says nothing.
		close(s.exited)
	}()
	if err := s.awaitListening(); err != nil {
		s.Stop()
		return nil, fmt.Errorf("%s: %w\n%s", strings.Join(argv, " "), err, s.Output())
	}
	return s, nil
}

func (s *Server) awaitListening() error {
	deadline := time.After(startTimeout)
	for {
		if conn, err := net.Dial("tcp", s.Addr); err == nil {
			return conn.Close()
		}
		select {
		case <-s.exited:
			return errors.New("exited before it listened")
		case <-deadline:
			return fmt.Errorf("not listening on %s after %v", s.Addr, startTimeout)
		case <-time.After(25 * time.Millisecond):
		}
	}
}

// Stop ends the server's process group and waits for the server. It may be called again.
func (s *Server) Stop() {
	s.stop.Do(func() {
		// Supergateway's child has a group of its own, which only supergateway can end.
		_ = syscall.Kill(-s.cmd.Process.Pid, syscall.SIGTERM)
		select {
		case <-s.exited:
		case <-time.After(5 * time.Second):
		}
		_ = syscall.Kill(-s.cmd.Process.Pid, syscall.SIGKILL) // It fails only if the group has gone.
		<-s.exited
	})
}

// Output returns what the server has written to stdout and stderr.
func (s *Server) Output() string {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	return s.log.buf.String()
}

// Serve starts the command that argv builds for a free port, and stops it when
// the test ends. A failed test logs the server's output.
func Serve(tb testing.TB, argv func(port string) []string) *Server {
	tb.Helper()
	port := must(tb, FreePort)
	s, err := Start(port, argv(strconv.Itoa(port)))
	Check(tb, err)
	tb.Cleanup(func() {
		s.Stop()
		if tb.Failed() {
			out := s.Output()
			tb.Logf("output of the server on %s:\n%s", s.Addr, out[max(0, len(out)-2048):])
		}
	})
	return s
}

type lockedBuffer struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buf.Write(p)
}

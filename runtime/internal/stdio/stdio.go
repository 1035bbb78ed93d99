// Package stdio carries one message a line, on the standard input and output of a child process
// or on any other two-way stream.
package stdio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

const (
	// settleTime is how long an exit waits for the pipes to end, and a pipe's end for the exit.
	settleTime = 500 * time.Millisecond
	// defaultCloseTime bounds a Close whose context has no deadline.
	defaultCloseTime = 4 * time.Second
)

var (
	errStdinClosed  = errors.New("the server closed its standard input")
	errStdoutClosed = errors.New("the server closed its standard output")
	errPrompted     = errors.New("the server tried to prompt on the terminal, where nobody can answer it; " +
		"run its command once by hand, or give it the answer another way, such as a key or a variable")
)

// Transport starts a child process for each connection.
type Transport struct {
	Command []string
	// Env holds NAME=value entries that the user named.
	Env        []string
	InheritEnv bool
	// Withheld names variables that are never inherited.
	Withheld []string
	Dir      string
	Stderr   io.Writer
}

// A conn is a running child. Four goroutines serve it: one reads its output, one copies its log,
// one waits for its exit, and one tells the receiver why the connection ended.
type conn struct {
	cmd     *exec.Cmd
	tree    *processTree
	secrets *redact.Set
	// These are our ends of the child's pipes.
	stdin, stdout, stderr *os.File

	input   *writer
	log     *tail
	closing atomic.Bool
	running sync.WaitGroup

	// Each is closed when the named thing has happened.
	exited, outputEnded, logEnded, reported chan struct{}
	// waitErr is set once exited is closed.
	waitErr error
	// broken takes the first sign of trouble other than an exit.
	broken chan error
}

// Dial starts the child. Its life does not depend on the context.
func (t *Transport) Dial(_ context.Context, r transport.Receiver) (transport.Conn, error) {
	if len(t.Command) == 0 || t.Command[0] == "" {
		return nil, errors.New("the server's command is empty; give the program and its arguments")
	}
	c := &conn{
		cmd:         exec.Command(t.Command[0], t.Command[1:]...),
		log:         &tail{echo: t.Stderr},
		exited:      make(chan struct{}),
		outputEnded: make(chan struct{}),
		logEnded:    make(chan struct{}),
		reported:    make(chan struct{}),
		broken:      make(chan error, 1),
	}
	c.cmd.Dir = t.Dir
	c.cmd.Env = t.environment()
	err := c.start()
	c.secrets = t.secrets(c.cmd.Env)
	if err != nil {
		c.closePipes()
		return nil, c.secrets.Error(fmt.Errorf("starting %q: %w", t.Command[0], err))
	}
	c.running.Go(c.secrets.Prepare) // while the child boots, since its first answer is often an error to mask
	c.serve(r)
	return c, nil
}

// start gives the child pipes of our own, so that waiting for it does not wait for a grandchild that holds them.
func (c *conn) start() error {
	if c.cmd.Dir != "" {
		if _, err := os.Stat(c.cmd.Dir); err != nil {
			return fmt.Errorf("its working folder cannot be used: %w", err)
		}
	}
	childIn, stdin, inErr := os.Pipe()
	stdout, childOut, outErr := os.Pipe()
	stderr, childLog, logErr := os.Pipe()
	defer closeAll(childIn, childOut, childLog)
	c.stdin, c.stdout, c.stderr = stdin, stdout, stderr
	if err := errors.Join(inErr, outErr, logErr); err != nil {
		return err
	}
	c.cmd.Stdin, c.cmd.Stdout, c.cmd.Stderr = childIn, childOut, childLog

	var err error
	c.tree, err = startTree(c.cmd, func() { c.report(errPrompted) })
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return transport.Mark(fmt.Errorf("%w; install it, or give its full path", err), exec.ErrNotFound)
	}
	return err
}

func (c *conn) serve(r transport.Receiver) {
	c.input = newWriter(c.stdin, func(error) { c.report(errStdinClosed) })
	c.input.tryWrite = nonblockingWriter(c.stdin)
	c.running.Go(func() {
		defer close(c.outputEnded)
		err := readLines(widening(c.stdout), r)
		if errors.Is(err, io.EOF) {
			err = errStdoutClosed
		}
		c.report(err)
	})
	go func() { // not waited for: the user's writer may block
		defer close(c.logEnded)
		_, _ = io.Copy(c.log, c.stderr)
	}()
	go func() {
		defer close(c.exited)
		c.waitErr = c.cmd.Wait()
	}()
	c.running.Go(func() {
		defer close(c.reported)
		r.Closed(c.awaitEnd())
	})
}

func (c *conn) report(trouble error) {
	select {
	case c.broken <- trouble:
	default:
	}
}

// awaitEnd returns why the connection ended. An exit explains more than a broken pipe does.
func (c *conn) awaitEnd() error {
	select {
	case <-c.exited:
	case err := <-c.broken:
		if errors.Is(err, errPrompted) {
			c.tree.kill() // it is stopped, and so deaf to anything gentler
			return err
		}
		if errors.Is(err, transport.ErrTooLarge) {
			return err
		}
		if exited := await(settleTime, c.exited); !exited {
			return err
		}
	}
	if !c.closing.Load() {
		c.tree.kill() // orphans would hold the pipes open
	}
	await(settleTime, c.outputEnded, c.logEnded)
	return &transport.ExitError{
		Program: c.cmd.Args[0],
		Status:  c.cmd.ProcessState.ExitCode(),
		Stderr:  c.logTail(),
		Err:     c.waitErr,
	}
}

func (c *conn) logTail() string { return c.log.text(c.secrets) }

func (c *conn) Profile() transport.Profile {
	return transport.Profile{
		Network:         "pipe",
		Unread:          unreadProbe(c.stdin),
		Redact:          c.secrets.Text,
		MaskCredentials: c.secrets.Credentials,
		Stderr:          c.logTail,
	}
}

func (c *conn) Send(ctx context.Context, m *transport.Message) error {
	err := c.input.send(ctx, append(m.Data, '\n'), m.Busy)
	if err != nil {
		// The engine must know that the child is gone before it sends the message again.
		select {
		case <-c.reported:
		case <-ctx.Done():
		}
	}
	return err
}

// Close asks, then tells, then forces the process tree to end, and shares its time among the three.
func (c *conn) Close(ctx context.Context) error {
	c.closing.Store(true)
	budget := defaultCloseTime
	if deadline, ok := ctx.Deadline(); ok {
		budget = time.Until(deadline)
	}
	c.tree.findEscaped()
	_ = c.stdin.Close()
	await(budget*45/100, c.exited)
	c.tree.terminate()
	await(budget*35/100, c.exited, c.outputEnded, c.logEnded)
	c.tree.kill()
	await(budget*20/100, c.exited, c.outputEnded, c.logEnded)
	c.closePipes()
	c.running.Wait()
	c.tree.release()
	if !await(0, c.exited) {
		return errors.New("the server's process did not end when killed")
	}
	return nil
}

func (c *conn) closePipes() { closeAll(c.stdin, c.stdout, c.stderr) }

// closeAll closes the files, any of which may be nil or closed already.
func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// await reports whether all the channels were closed within limit.
func await(limit time.Duration, events ...<-chan struct{}) bool {
	timeout := time.After(limit)
	for _, event := range events {
		select {
		case <-event: // what has already happened counts, even once the time is up
			continue
		default:
		}
		select {
		case <-event:
		case <-timeout:
			return false
		}
	}
	return true
}

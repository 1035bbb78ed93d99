// Package stdio is the transport to a child process: one message a line on its standard input and output.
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
	"github.com/mcpgen/mcpgen/runtime/internal/lines"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// settleTime is how long an exit waits for the pipes to end, and a pipe's end for the exit.
const settleTime = 500 * time.Millisecond

// Transport starts a child process for each connection.
type Transport struct {
	Command []string
	// Env holds NAME=value entries that the user named.
	Env        []string
	InheritEnv bool
	Dir        string
	Stderr     io.Writer
}

type conn struct {
	receiver transport.Receiver
	secrets  *redact.Set
	tree     *processTree
	input    *writer
	log      *tail
	pipes    []*os.File
	closing  atomic.Bool
	running  sync.WaitGroup

	// Each is closed when the named thing has happened.
	exited, outputEnded, logEnded, reported chan struct{}
	// broken takes the first sign of trouble that comes from a pipe.
	broken chan error
}

// Dial starts the child. Its life does not depend on the context.
func (t *Transport) Dial(_ context.Context, r transport.Receiver) (transport.Conn, error) {
	if len(t.Command) == 0 || t.Command[0] == "" {
		return nil, errors.New("the server's command is empty; give the program and its arguments")
	}
	c := &conn{
		receiver: r, log: &tail{echo: t.Stderr}, broken: make(chan error, 1),
		exited: make(chan struct{}), outputEnded: make(chan struct{}), logEnded: make(chan struct{}), reported: make(chan struct{}),
	}
	env := t.environment()
	cmd, err := c.start(t, env)
	if c.secrets = t.secrets(env); err != nil { // found while the child starts up
		c.closePipes()
		return nil, c.secrets.Error(fmt.Errorf("starting %q: %w", t.Command[0], err))
	}
	c.input = newWriter(c.pipes[0])
	c.running.Go(func() { c.read(c.pipes[1]) })
	go func() { // not waited for: the user's writer may block
		defer close(c.logEnded)
		_, _ = io.Copy(c.log, c.pipes[2])
	}()
	var waitErr error
	go func() {
		defer close(c.exited)
		waitErr = cmd.Wait()
	}()
	c.running.Go(func() {
		defer close(c.reported)
		r.Closed(c.awaitEnd(func() error {
			return &transport.ExitError{Program: t.Command[0], Status: cmd.ProcessState.ExitCode(), Stderr: c.stderr(), Err: waitErr}
		}))
	})
	return c, nil
}

// start gives the child pipes of our own, so that waiting for it does not wait for a grandchild that holds them.
func (c *conn) start(t *Transport, env []string) (*exec.Cmd, error) {
	if t.Dir != "" {
		if _, err := os.Stat(t.Dir); err != nil {
			return nil, fmt.Errorf("its working folder cannot be used: %w", err)
		}
	}
	var theirs [3]*os.File
	for i := range theirs {
		read, write, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		if i == 0 {
			read, write = write, read
		}
		c.pipes, theirs[i] = append(c.pipes, read), write
		defer write.Close()
	}
	cmd := exec.Command(t.Command[0], t.Command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = theirs[0], theirs[1], theirs[2]
	cmd.Dir, cmd.Env = t.Dir, env
	var err error
	c.tree, err = startTree(cmd)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		err = transport.Mark(fmt.Errorf("%w; install it, or give its full path", err), exec.ErrNotFound)
	}
	return cmd, err
}

func (c *conn) read(output io.Reader) {
	defer close(c.outputEnded)
	reader := lines.NewReader(output)
	defer reader.Release()
	for {
		line, err := reader.Next()
		if errors.Is(err, io.EOF) {
			err = errors.New("the server closed its standard output")
		}
		if err != nil {
			c.report(err)
			return
		}
		if len(line) > 0 {
			c.receiver.Receive(line, 0)
		}
	}
}

func (c *conn) report(trouble error) {
	select {
	case c.broken <- trouble:
	default:
	}
}

// awaitEnd returns why the connection ended. An exit explains more than a broken pipe does.
func (c *conn) awaitEnd(exitError func() error) error {
	select {
	case <-c.exited:
	case err := <-c.broken:
		if errors.Is(err, transport.ErrTooLarge) || !await(settleTime, c.exited) {
			return err
		}
	}
	if !c.closing.Load() {
		c.tree.kill() // orphans would hold the pipes open
	}
	await(settleTime, c.outputEnded, c.logEnded)
	return exitError()
}

func (c *conn) stderr() string { return c.log.text(c.secrets) }

func (c *conn) Profile() transport.Profile {
	return transport.Profile{Redact: c.secrets.Text, Stderr: c.stderr}
}

func (c *conn) Send(ctx context.Context, m *transport.Message) error {
	err := c.input.send(ctx, append(m.Data, '\n'), m.Busy)
	if err != nil && ctx.Err() == nil {
		// The engine must know that the child is gone before it sends the message again.
		c.report(errors.New("the server closed its standard input"))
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
	budget := 4 * time.Second
	if deadline, ok := ctx.Deadline(); ok {
		budget = time.Until(deadline)
	}
	c.tree.census()
	_ = c.pipes[0].Close()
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

func (c *conn) closePipes() {
	for _, pipe := range c.pipes {
		_ = pipe.Close()
	}
}

// await reports whether all the channels were closed within limit.
func await(limit time.Duration, events ...<-chan struct{}) bool {
	timeout := time.After(limit)
	for _, event := range events {
		select {
		case <-event:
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

package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/mcpgen/mcpgen/internal/jsonfile"
	"github.com/mcpgen/mcpgen/internal/plaintext"
	"github.com/mcpgen/mcpgen/internal/redact"
)

// A console is a run's standard streams. Results go to stdout through Write and the print methods.
// All else goes to stderr through notef, which masks secrets and defuses escape sequences.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// A width is that of the stream's terminal, and 0 if the stream is not one.
	stdoutWidth, stderrWidth int
	// interactive is set when a person can see a question and answer it.
	interactive bool
	secrets     redact.Set
	// loggingIn is set when the current wait includes a login.
	loggingIn atomic.Bool

	mu          sync.Mutex
	statusWidth int
	writeErr    error
}

func newConsole() *console {
	c := &console{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	c.stdoutWidth, c.stderrWidth = terminalWidth(os.Stdout), terminalWidth(os.Stderr)
	c.interactive = c.stderrWidth > 0 && term.IsTerminal(int(os.Stdin.Fd()))
	return c
}

func terminalWidth(f *os.File) int {
	if !term.IsTerminal(int(f.Fd())) {
		return 0
	}
	if width, _, _ := term.GetSize(int(f.Fd())); width > 0 {
		return width
	}
	return 80
}

// Write writes to stdout unchanged. A failure also fails the run, so callers need not check.
func (c *console) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.eraseStatus()
	n, err := c.stdout.Write(data)
	// A reader that stops early, as head does, has what it wanted.
	if err != nil && !errors.Is(err, syscall.EPIPE) {
		c.writeErr = fmt.Errorf("cannot write the result: %w", err)
	}
	return n, err
}

func (c *console) outputError() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.writeErr
}

// printf writes a line of the result, safe for a terminal.
func (c *console) printf(format string, args ...any) {
	fmt.Fprintln(c, plaintext.Block(fmt.Sprintf(format, args...)))
}

// printText writes a server's text and ends its line. A file or a pipe gets the text unchanged.
func (c *console) printText(text string) {
	if c.stdoutWidth > 0 {
		text = plaintext.Block(text)
	}
	fmt.Fprintln(c, strings.TrimSuffix(text, "\n"))
}

func (c *console) printJSON(v any) error {
	data, err := jsonfile.Encode(v)
	_, _ = c.Write(data)
	return err
}

// notef writes a line to stderr.
func (c *console) notef(format string, args ...any) {
	masked := redact.URLPasswords(c.secrets.Text(fmt.Sprintf(format, args...)))
	c.writeNote(plaintext.Block(masked))
}

func (c *console) writeNote(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.eraseStatus()
	fmt.Fprintln(c.stderr, line)
}

func (c *console) warnf(format string, args ...any) { c.notef("warning: "+format, args...) }

// status shows one line on a terminal until the next output replaces it. Empty text erases it.
func (c *console) status(text string) {
	if c.stderrWidth == 0 {
		return
	}
	text = plaintext.Excerpt(plaintext.Line(c.secrets.Text(text)), c.stderrWidth-2)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.eraseStatus()
	fmt.Fprint(c.stderr, text)
	c.statusWidth = utf8.RuneCountInString(text)
}

// eraseStatus overwrites with spaces, which also works where escape sequences do not.
func (c *console) eraseStatus() {
	if c.statusWidth > 0 {
		fmt.Fprintf(c.stderr, "\r%*s\r", c.statusWidth, "")
		c.statusWidth = 0
	}
}

// waiting shows what the run is waiting for, from the first second until done is called.
func (c *console) waiting(what string) (done func()) {
	stop := make(chan struct{})
	var ticking sync.WaitGroup
	ticking.Go(func() {
		for seconds := 1; ; seconds++ {
			select {
			case <-time.After(time.Second):
				first := ""
				if c.loggingIn.Load() {
					first = "the login, then for "
				}
				c.status(fmt.Sprintf("%ds: waiting for %s%s", seconds, first, what))
			case <-stop:
				c.loggingIn.Store(false)
				c.status("")
				return
			}
		}
	})
	return func() {
		close(stop)
		ticking.Wait()
	}
}

// count writes a number with its noun, which must form its plural with an s.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

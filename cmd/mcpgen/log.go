package main

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/mcpgen/mcpgen/internal/redact"
)

// logLine prints a line that quotes the server, which may know credentials that the user never gave.
func (c *console) logLine(line string) {
	c.notef("%s", redact.Text(c.secrets.Text(line)))
}

// A logHandler prints the session's log as notes. The standard text handler would quote each
// message, and bury its JSON in backslashes.
type logHandler struct {
	con     *console
	verbose bool
	attrs   []slog.Attr
}

func (h logHandler) Enabled(_ context.Context, level slog.Level) bool {
	return h.verbose || level >= slog.LevelWarn
}

func (h logHandler) Handle(_ context.Context, record slog.Record) error {
	words := []string{record.Time.Format("15:04:05.000"), strings.TrimPrefix(record.Message, "mcp: ") + ":"}
	if record.Level >= slog.LevelWarn {
		words[0] = "warning:"
	}
	record.AddAttrs(h.attrs...)
	for attr := range record.Attrs {
		attr.Value = attr.Value.Resolve()
		if record.NumAttrs() == 1 {
			words = append(words, attr.Value.String())
		} else {
			words = append(words, attr.String())
		}
	}
	h.con.logLine(strings.ReplaceAll(strings.TrimSuffix(strings.Join(words, " "), ":"), "\n", " "))
	return nil
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.attrs = slices.Concat(h.attrs, attrs)
	return h
}

func (h logHandler) WithGroup(string) slog.Handler { return h }

// A childLog prints a child's stderr as notes. It waits for a line's end, as half a secret would
// not be masked.
type childLog struct {
	con     *console
	mu      sync.Mutex
	pending []byte
}

const maxPendingLine = 1 << 20

func (l *childLog) Write(data []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for part := range bytes.Lines(data) {
		l.pending = append(l.pending, part...)
		if bytes.HasSuffix(part, []byte("\n")) || len(l.pending) > maxPendingLine {
			l.con.logLine("server: " + string(bytes.TrimRight(l.pending, "\r\n")))
			l.pending = l.pending[:0]
		}
	}
	return len(data), nil
}

package stdio

import (
	"io"
	"strings"
	"sync"

	"github.com/mcpgen/mcpgen/internal/redact"
)

const (
	shownBytes = 2 << 10
	// More is kept than shown, so that a secret is masked before the cut can split it.
	keptBytes = 32 << 10
)

// A tail keeps the end of the child's standard error, and passes all of it to echo, if set.
type tail struct {
	echo io.Writer

	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-keptBytes):]
	t.mu.Unlock()
	if t.echo != nil {
		_, _ = t.echo.Write(p) // the pipe must be drained whatever becomes of the copy
	}
	return len(p), nil
}

func (t *tail) text(secrets *redact.Set) string {
	t.mu.Lock()
	text := secrets.Text(string(t.kept))
	t.mu.Unlock()
	if len(text) > shownBytes {
		text = text[len(text)-shownBytes:]
		_, wholeLines, _ := strings.Cut(text, "\n")
		if strings.TrimSpace(wholeLines) != "" {
			text = wholeLines
		}
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

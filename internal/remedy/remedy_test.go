package remedy

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestForCommandLine(t *testing.T) {
	silent := fmt.Errorf("%w; raise the timeout (%w)", io.EOF, ConnectTimeout)
	unhandled := fmt.Errorf("connect with %w", Setting{Option: "runtime.WithRoots"})
	for err, want := range map[error]string{
		fmt.Errorf("connecting: %w", silent): "connecting: EOF; raise the timeout (--timeout)",
		errors.Join(unhandled, silent): "connect with runtime.WithRoots (in Go; the command line has no such flag)\n" +
			"EOF; raise the timeout (--timeout)",
		errors.New("the server says (WithTimeout)"): "the server says (WithTimeout)",
	} {
		if got := ForCommandLine(err); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

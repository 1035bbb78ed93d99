package typed

import (
	"errors"
	"log/slog"
	"slices"
	"sync"

	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/internal/reply"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/typedcall"
)

// A decoder fills in the output of one typed call.
//
// It travels down as a call option. The session decodes the reply with it, and so does the layer
// beneath each interceptor, so that all of them see a DecodeError. Those later turns cost nothing
// unless an interceptor has changed the result, in which case the output is decoded afresh. A
// Caller that ignores the option leaves the work to finish.
type decoder struct {
	runtime.CallOption // nil: the runtime knows this option by its other methods

	tool   string
	output codec.Output

	// mu guards the rest and the output, as an interceptor may proceed from several goroutines.
	mu       sync.Mutex
	secrets  typedcall.Masker
	lenient  *slog.Logger
	finished bool
	// source is a copy of the result that the output was last decoded from, and departure what was wrong with it.
	decoded   bool
	source    runtime.ToolResult
	departure error
	// failed says that the reply was really a failure, which no leniency excuses.
	failed bool
}

// UseSession is called by the session, before any interceptor.
func (d *decoder) UseSession(secrets typedcall.Masker, lenient *slog.Logger) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.secrets, d.lenient = secrets, lenient
}

// Lenient is called by a recorder.
func (d *decoder) Lenient() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.lenient != nil
}

// DecodeResult is called by the session and beneath each interceptor.
func (d *decoder) DecodeResult(tool string, res *runtime.ToolResult, err error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.finished || tool != d.tool { // an interceptor may use the options for a call of its own
		return err
	}
	return d.decode(res, err)
}

// finish decodes the result that the caller will get. Nothing writes to the output afterwards.
func (d *decoder) finish(res *runtime.ToolResult, err error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.finished = true
	err = d.decode(res, err)
	if res != nil && d.tolerated() {
		d.lenient.Warn("mcp: a result departs from its schema", "error", d.departure)
	}
	return err
}

// decode returns err together with whatever is wrong with res. An interceptor can mend a result,
// but cannot pass off a faulty one as whole by dropping the error.
func (d *decoder) decode(res *runtime.ToolResult, err error) error {
	if res == nil || res.IsError {
		return err
	}
	if !d.holds(res) {
		if err == d.departure { //nolint:errorlint // only the bare error is known to say nothing else
			err = nil // it was about the result before this one
		}
		d.read(res)
	}
	switch {
	case d.departure == nil, d.tolerated(), errors.Is(err, d.departure):
		return err
	case err == nil:
		return d.departure
	}
	return errors.Join(err, d.departure)
}

func (d *decoder) read(res *runtime.ToolResult) {
	if d.decoded {
		d.output.Reset()
	}
	d.decoded = true
	d.source = runtime.ToolResult{Content: slices.Clone(res.Content), Structured: res.Structured}
	d.departure, d.failed = nil, false
	if err := res.Decode(&d.output); err != nil {
		d.departure = d.explain(err)
	}
}

// explain turns any error of reading into a DecodeError.
func (d *decoder) explain(err error) *runtime.DecodeError {
	departure, ok := errors.AsType[*runtime.DecodeError](err)
	if !ok {
		message := err.Error()
		if unread, ok := errors.AsType[*reply.Error](err); ok {
			message = unread.Quoting(d.mask)
			d.failed = d.output.IsLearned()
			d.output.Reset()
		}
		departure = &runtime.DecodeError{Problems: []codec.Problem{{Message: message}}}
	}
	departure.Tool = d.tool
	return departure
}

func (d *decoder) mask(text string) string {
	if d.secrets != nil {
		text = d.secrets.Mask(text)
	}
	return redact.Text(text)
}

// holds reports whether the output was decoded from a result like res.
func (d *decoder) holds(res *runtime.ToolResult) bool {
	return d.decoded &&
		(d.source.Content == nil) == (res.Content == nil) &&
		string(d.source.Structured) == string(res.Structured) &&
		slices.EqualFunc(d.source.Content, res.Content, runtime.Content.Equal)
}

func (d *decoder) tolerated() bool { return d.lenient != nil && d.departure != nil && !d.failed }

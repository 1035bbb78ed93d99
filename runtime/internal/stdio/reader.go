package stdio

import (
	"bytes"
	"encoding/json"
	"io"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/mcpgen/mcpgen/runtime/internal/lines"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// quoteDelay is how long a reply that follows other text on its line waits for a clean copy to overtake it.
const quoteDelay = 250 * time.Millisecond

// A reader hands the server's lines to the receiver, and finds messages behind stray output.
//
// Whatever a server prints without a newline lands in front of its next message:
//
//	\x1b[2K{"jsonrpc":"2.0","id":7,"result":{}}
//	Loading...{"jsonrpc":"2.0","id":7,"result":{}}
//
// Terminal escapes are simply cut off. Visible text is harder, because the line may be a log entry that
// only quotes a message. So such a reply is held back for a moment, in which the real one can come first.
// A server that is seen to quote a request logs its traffic, and nothing that it quotes is believed again.
type reader struct {
	receiver    transport.Receiver
	logsTraffic bool
	heldBack    sync.WaitGroup
}

// readLines reads src until it fails, and returns why.
func readLines(src io.Reader, receiver transport.Receiver) error {
	r := &reader{receiver: receiver}
	defer r.heldBack.Wait()
	in := lines.NewReader(src)
	defer in.Release()
	for {
		line, err := in.Next()
		if err != nil {
			return err
		}
		if len(line) > 0 {
			r.receive(line)
		}
	}
}

// invisible matches control characters, spaces, byte-order marks and the terminal's CSI and OSC sequences.
var invisible = regexp.MustCompile(`^(\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b]*(\a|\x1b\\)|[\x00- \x7f\x{feff}])*$`)

func (r *reader) receive(line []byte) {
	start := 0
	if !startsAsUsual(line) {
		start = lastValueStart(line)
	}
	if start == 0 || invisible.Match(line[:start]) {
		r.receiver.Receive(line[start:], 0)
		return
	}
	r.receiver.Receive(line[:start], 0) // for the log, and to explain a timeout

	message := line[start:]
	var head struct {
		JSONRPC, Method string
		ID              json.RawMessage
	}
	if err := json.Unmarshal(message, &head); err != nil || head.JSONRPC == "" || head.ID == nil {
		return
	}
	if head.Method != "" {
		r.logsTraffic = true
	}
	if !r.logsTraffic {
		r.heldBack.Go(func() {
			time.Sleep(quoteDelay)
			r.receiver.Receive(message, 0)
		})
	}
}

// startsAsUsual spares the messages of the common SDKs a second scan.
func startsAsUsual(line []byte) bool {
	return bytes.HasPrefix(line, []byte(`{"jsonrpc"`)) || bytes.HasPrefix(line, []byte(`{"result"`))
}

// lastValueStart returns where the JSON object or array that ends the line begins, or 0 if there is none.
// It reads backwards, since the text in front may have brackets and quotes of its own.
func lastValueStart(line []byte) int {
	line = bytes.TrimRight(line, " \t")
	depth, inString := 0, false
	for i, c := range slices.Backward(line) {
		switch {
		case c == '"' && !isEscaped(line, i):
			inString = !inString
		case inString:
		case c == '}', c == ']':
			depth++
		case c == '{', c == '[':
			depth--
			if depth == 0 {
				return i
			}
		}
		if depth <= 0 {
			break
		}
	}
	return 0
}

func isEscaped(text []byte, i int) bool {
	backslashes := i - len(bytes.TrimRight(text[:i], `\`))
	return backslashes%2 == 1
}

package lines

import (
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/mcpgen/mcpgen/runtime/transport"
)

func readAll(r *Reader) (lines []string, err error) {
	defer r.Release()
	var kept [][]byte
	for {
		line, err := r.Next()
		if err != nil {
			// Converted last, so that memory which was reused would show.
			for _, line := range kept {
				lines = append(lines, string(line))
			}
			return lines, err
		}
		kept = append(kept, line)
	}
}

func TestLinesSurviveEveryChunkBoundary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	size := len(chunk{})
	for round := range 60 {
		loneCR := round%2 == 0
		endings := []string{"\n", "\r\n"}
		if loneCR {
			endings = append(endings, "\r")
		}
		var want []string
		var text strings.Builder
		for i := range 8 {
			length := []int{1, 100, size - text.Len()%size - 1, size - text.Len()%size, 3 * size}[random.IntN(5)]
			line := strings.Repeat(string(rune('a'+i)), max(length, 1))
			want = append(want, line)
			text.WriteString(line + endings[random.IntN(len(endings))])
		}
		want = append(want, "unended")
		var src io.Reader = strings.NewReader(text.String() + "unended")
		if round%3 == 0 {
			src = iotest.DataErrReader(iotest.HalfReader(src))
		}
		r := NewReader(src)
		r.LoneCR = loneCR
		if got, err := readAll(r); !errors.Is(err, io.EOF) || !slices.Equal(got, want) {
			t.Fatalf("round %d: got %d lines and %v, want the %d written", round, len(got), err, len(want))
		}
	}
}

func TestHalfALineBeforeAFailureIsNoLine(t *testing.T) {
	got, err := readAll(NewReader(io.MultiReader(strings.NewReader("whole\nhal"), iotest.ErrReader(io.ErrClosedPipe))))
	if !slices.Equal(got, []string{"whole"}) || !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %q, %v", got, err)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestEndlessLineIsRefused(t *testing.T) {
	if _, err := readAll(NewReader(endless{})); !errors.Is(err, transport.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

package replay

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/agnivade/levenshtein"

	"github.com/mcpgen/mcpgen/internal/plaintext"
	"github.com/mcpgen/mcpgen/internal/recording"
	"github.com/mcpgen/mcpgen/internal/redact"
)

// A deck holds a recording's calls, and deals each out once.
type deck struct {
	t    testing.TB
	path string

	mu    sync.Mutex
	piles map[string]*pile
	// ordered holds the piles in the file's order, and masked those that have a pattern.
	ordered, masked []*pile
}

// A pile is the recorded calls that have one key.
type pile struct {
	key   string
	calls []recording.Call
	dealt int
	// pattern is set if the key holds a masked credential, for which any text may stand.
	pattern *regexp.Regexp
}

func startPlayer(t testing.TB, path string) player {
	t.Helper()
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("replay: there is no recording at %s; run this test once with %s=1", path, RecordVariable)
	}
	var calls []recording.Call
	if err == nil {
		calls, err = recording.Parse(data)
	}
	if err != nil {
		t.Fatalf("replay: %s: %v; repair the file, or run this test with %s=1", path, err, RecordVariable)
	}
	d := &deck{t: t, path: path, piles: map[string]*pile{}}
	for _, call := range calls {
		d.add(call)
	}
	return player{d}
}

func (d *deck) add(call recording.Call) {
	key := call.Key()
	p := d.piles[key]
	if p == nil {
		p = &pile{key: key}
		d.piles[key] = p
		d.ordered = append(d.ordered, p)
	}
	p.calls = append(p.calls, call)
	if p.pattern == nil && strings.Contains(key, redact.Mask) {
		const anyText = `(?:[^"\\]|\\.)*`
		pattern := strings.ReplaceAll(regexp.QuoteMeta(key), regexp.QuoteMeta(redact.Mask), anyText)
		p.pattern, _ = regexp.Compile("^" + pattern + "$") // a key too large for a pattern must match exactly
		d.masked = append(d.masked, p)
	}
}

// take returns the next recorded answer to call. A miss fails the test, even if its code drops the error.
func (d *deck) take(call recording.Call) (recording.Call, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	key := call.Key()
	p := d.find(key)
	switch {
	case p == nil:
		return call, d.miss(key, "The nearest is"+d.nearest(call))
	case p.dealt < len(p.calls):
		p.dealt++
	case call.List == "": // how often tools are listed depends on caches, so the last listing stands
		return call, d.miss(key, fmt.Sprintf("This is call %d like that, and the recording has %d.", p.dealt+1, p.dealt))
	}
	return p.calls[p.dealt-1], nil
}

// find prefers a pile that has answers left.
func (d *deck) find(key string) *pile {
	found := d.piles[key]
	for _, p := range d.masked {
		if found != nil && found.dealt < len(found.calls) {
			break
		}
		if p.pattern != nil && p.pattern.MatchString(key) {
			found = p
		}
	}
	return found
}

// maxShown bounds a call in a message, and so the cost of comparing two.
const maxShown = 1000

func (d *deck) miss(key, detail string) error {
	err := fmt.Errorf("%w %s:\n\t%s\n%s\nIf the change is meant, run the test with %s=1",
		ErrNotRecorded, d.path, plaintext.Excerpt(key, maxShown), detail, RecordVariable)
	d.t.Errorf("replay: %v", err)
	return err
}

// nearest returns the recorded call that is most like call. Any call to the same tool is nearer than one to another.
func (d *deck) nearest(call recording.Call) string {
	key := plaintext.Excerpt(call.Key(), maxShown)
	nearest, least := " none: it is empty.", -1
	for _, p := range d.ordered {
		shown := plaintext.Excerpt(p.key, maxShown)
		distance := levenshtein.ComputeDistance(key, shown)
		if p.calls[0].Subject() != call.Subject() {
			distance += maxShown
		}
		if least < 0 || distance < least {
			nearest, least = "\n\t"+shown, distance
		}
	}
	return nearest
}

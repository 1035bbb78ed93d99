package runtime

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"iter"

	"github.com/mcpgen/mcpgen/runtime/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

const (
	// The most entries that one listing may have, and the most bytes in all its pages.
	maxListed      = 100_000
	maxListedBytes = 128 << 20
	// maxFruitlessPages in a row may bring nothing new. One is legal midway, but some servers never end.
	maxFruitlessPages = 20
)

// ErrIncompleteListing marks a listing whose end cannot be reached, because the server repeats a
// page or never stops offering another. The entries before it are good, but some may be missing.
var ErrIncompleteListing = errors.New("the listing may be incomplete")

var errNoListing = errors.New("the server has no such listing")

// A listing is one of the server's paged lists. Items names the member that holds a page's entries.
type listing struct{ method, items string }

var (
	toolListing     = listing{"tools/list", "tools"}
	resourceListing = listing{"resources/list", "resources"}
	templateListing = listing{"resources/templates/list", "resourceTemplates"}
	promptListing   = listing{"prompts/list", "prompts"}
)

// A walker reads one listing, page by page.
type walker struct {
	session *Session
	op      *operation
	list    listing
	// onPage, if set, sees each page before its entries are visited.
	onPage func(wire.Result)

	entries, bytes int
}

// walk hands each entry to visit, until that returns false. It passes over an entry that it has
// seen, as when the list shifts between two pages. A cursor may repeat, since some name a position
// that the server keeps. Where the pages go round or never end, walk returns [ErrIncompleteListing].
func (w *walker) walk(ctx context.Context, visit func(wire.Object) bool) error {
	var cursor wire.Value
	usedCursors := map[string]bool{}
	seen := entrySet{maphash.MakeSeed(), map[uint64]bool{}}
	for fruitless := 0; fruitless < maxFruitlessPages; {
		entries, next, err := w.readPage(ctx, cursor)
		if meansEndOfListing(cursor, err, false) {
			return nil
		}
		if err != nil {
			return err
		}
		fruitless++
		for _, entry := range entries {
			if !seen.add(entry) {
				continue
			}
			fruitless = 0
			if !visit(entry) {
				return nil
			}
		}
		usedCursors[string(cursor)] = true
		goesRound := fruitless > 0 && usedCursors[string(next)]
		if !next.Present() || meansEndOfListing(cursor, nil, goesRound) {
			return nil
		}
		if goesRound && len(entries) > 0 {
			return fmt.Errorf("%w: the server repeats a page and its cursor; "+
				"check that no gateway drops the cursor", ErrIncompleteListing)
		}
		cursor = next
	}
	return fmt.Errorf("%w: the server still offers more after %d pages with nothing new",
		ErrIncompleteListing, maxFruitlessPages)
}

func (w *walker) readPage(ctx context.Context, cursor wire.Value) (entries []wire.Object, next wire.Value, err error) {
	params := wire.Object{}.With("cursor", cursor).AppendMembers(nil)
	page, err := w.session.request(ctx, request{op: w.op, method: w.list.method, params: params})
	if cursor == nil && hasCode(err, CodeMethodNotFound) {
		return nil, nil, transport.Mark(err, errNoListing)
	}
	if err != nil {
		return nil, nil, err
	}
	entries, err = page.List(w.list.items)
	if err != nil {
		return nil, nil, err
	}
	w.entries += len(entries)
	w.bytes += page.Size()
	if w.entries > maxListed {
		return nil, nil, fmt.Errorf("the listing passes the limit of %d entries", maxListed)
	}
	if w.bytes > maxListedBytes {
		return nil, nil, fmt.Errorf("the listing passes the limit of %d MiB", maxListedBytes>>20)
	}
	if w.onPage != nil {
		w.onPage(page)
	}
	return entries, page.Get("nextCursor"), nil
}

func (s *Session) walk(ctx context.Context, list listing, visit func(wire.Object) bool) error {
	w := &walker{session: s, list: list}
	return w.walk(ctx, visit)
}

// An entrySet tells repeated entries by their whole text. Two that share only a name
// are both passed on, so that the choice between them does not depend on their order.
type entrySet struct {
	seed   maphash.Seed
	hashes map[uint64]bool
}

func (s entrySet) add(entry wire.Object) (fresh bool) {
	var h maphash.Hash
	h.SetSeed(s.seed)
	for _, m := range entry {
		_, _ = h.Write(m.Key)
		_, _ = h.Write(m.Value)
	}
	fresh = !s.hashes[h.Sum64()]
	s.hashes[h.Sum64()] = true
	return fresh
}

// listed turns a walk into an iterator. A listing that the server lacks is empty.
func listed[T any](s *Session, what string, walk func(yield func(T) bool) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		err := walk(func(entry T) bool { return yield(entry, nil) })
		if err != nil && !errors.Is(err, errNoListing) {
			var none T
			yield(none, s.failure("listing %s: %w", what, err))
		}
	}
}

// Tools lists the server's tools, and fetches pages as the loop needs them. An error ends the sequence.
// As with the other listings, a server that lacks this one gives an empty sequence.
func (s *Session) Tools(ctx context.Context) iter.Seq2[Tool, error] {
	return listed(s, "tools", func(yield func(Tool) bool) error {
		_, err := s.walkTools(ctx, new(operation), func(tool Tool) bool { return yield(tool.clone()) })
		return err
	})
}

// Prompts lists the server's prompts.
func (s *Session) Prompts(ctx context.Context) iter.Seq2[Prompt, error] {
	return listed(s, "prompts", func(yield func(Prompt) bool) error {
		return s.walk(ctx, promptListing, func(entry wire.Object) bool { return yield(promptFrom(entry)) })
	})
}

// Resources lists the server's resources.
func (s *Session) Resources(ctx context.Context) iter.Seq2[Resource, error] {
	return listed(s, "resources", func(yield func(Resource) bool) error {
		return s.walk(ctx, resourceListing, func(entry wire.Object) bool {
			return isTemplate(entry) || yield(resourceFrom(entry))
		})
	})
}

// ResourceTemplates lists the server's resource templates, also those that it lists among its resources.
func (s *Session) ResourceTemplates(ctx context.Context) iter.Seq2[ResourceTemplate, error] {
	return listed(s, "resource templates", func(yield func(ResourceTemplate) bool) error {
		none := true
		err := s.walk(ctx, templateListing, func(entry wire.Object) bool {
			none = false
			return yield(templateFrom(entry, "uriTemplate"))
		})
		failed := err != nil && !errors.Is(err, errNoListing)
		if failed || !none {
			return err
		}
		return s.walk(ctx, resourceListing, func(entry wire.Object) bool {
			return !isTemplate(entry) || yield(templateFrom(entry, "uri"))
		})
	})
}

package runtime

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"iter"
	"strings"

	"github.com/mcpgen/mcpgen/runtime/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

const (
	// The most entries that one listing may have, and the most bytes in all its pages.
	maxListed      = 100_000
	maxListedBytes = 128 << 20
	// maxEmptyPages in a row end a listing. One is legal midway, but some servers page on past their end.
	maxEmptyPages = 20
)

var errNoListing = errors.New("the server has no such listing")

// A listing is one of the server's paged lists. Items names the member that holds a page's entries.
type listing struct{ method, items string }

var (
	toolListing     = listing{"tools/list", "tools"}
	resourceListing = listing{"resources/list", "resources"}
	templateListing = listing{"resources/templates/list", "resourceTemplates"}
	promptListing   = listing{"prompts/list", "prompts"}
)

// walk hands each entry of a listing to visit, until that returns false. It stops where a server
// would have it go round for ever: at a repeated cursor, or a page that only repeats earlier ones.
func (s *Session) walk(ctx context.Context, op *operation, list listing, visit func(wire.Object) bool) error {
	var cursor wire.Value
	cursors, seen := map[string]bool{}, entrySet{maphash.MakeSeed(), map[uint64]bool{}}
	for count, size, empty := 0, 0, 0; ; {
		page, err := s.request(ctx, request{op: op, method: list.method, params: wire.Object{}.With("cursor", cursor).AppendMembers(nil)})
		// An empty cursor is not the end, but some servers mean it so, and refuse it when it comes back.
		if _, refused := errors.AsType[*RPCError](err); refused && string(cursor) == `""` {
			return nil
		}
		if cursor == nil && hasCode(err, CodeMethodNotFound) {
			return transport.Mark(err, errNoListing)
		}
		if err != nil {
			return err
		}
		entries, err := page.List(list.items)
		if err != nil {
			return err
		}
		if empty++; len(entries) > 0 {
			empty = 0
		}
		if count += len(entries); count > maxListed {
			return fmt.Errorf("the listing passes the limit of %d entries", maxListed)
		}
		if size += page.Size(); size > maxListedBytes {
			return fmt.Errorf("the listing passes the limit of %d MiB", maxListedBytes>>20)
		}
		fresh := false
		for _, entry := range entries {
			if seen.add(entry) {
				if fresh = true; !visit(entry) {
					return nil
				}
			}
		}
		cursor = page.Get("nextCursor")
		if goesRound := cursors[string(cursor)] || !fresh && len(entries) > 0; !cursor.Present() || goesRound {
			return nil
		}
		if empty == maxEmptyPages {
			s.config.logger.Warn("mcp: a listing is taken to end here, though the server offers more pages", "method", list.method, "emptyPages", empty)
			return nil
		}
		cursors[string(cursor)] = true
	}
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

func decodeEntry[T any](entry wire.Object) (decoded T) {
	_ = entry.JSON().Decode(&decoded) // it is an object, and a member of the wrong type is passed over
	return decoded
}

func resourceFrom(entry wire.Object) Resource {
	resource := decodeEntry[Resource](entry)
	resource.Size = nil // encoding/json leaves a pointer to 0 where it cannot read the number, as with 1024.0
	if size, ok := entry.Get("size").Int(); ok {
		resource.Size = &size
	}
	return resource
}

// Tools lists the server's tools, and fetches pages as the loop needs them. An error ends the sequence.
// As with the other listings, a server that lacks this one gives an empty sequence.
func (s *Session) Tools(ctx context.Context) iter.Seq2[Tool, error] {
	return listed(s, "tools", func(yield func(Tool) bool) error { return s.walkTools(ctx, new(operation), yield) })
}

// Prompts lists the server's prompts.
func (s *Session) Prompts(ctx context.Context) iter.Seq2[Prompt, error] {
	return listed(s, "prompts", func(yield func(Prompt) bool) error {
		return s.walk(ctx, nil, promptListing, func(entry wire.Object) bool { return yield(decodeEntry[Prompt](entry)) })
	})
}

// Resources lists the server's resources.
func (s *Session) Resources(ctx context.Context) iter.Seq2[Resource, error] {
	return listed(s, "resources", func(yield func(Resource) bool) error {
		return s.walk(ctx, nil, resourceListing, func(entry wire.Object) bool {
			return isTemplate(entry) || yield(resourceFrom(entry))
		})
	})
}

// ResourceTemplates lists the server's resource templates, also those that it lists among its resources.
func (s *Session) ResourceTemplates(ctx context.Context) iter.Seq2[ResourceTemplate, error] {
	return listed(s, "resource templates", func(yield func(ResourceTemplate) bool) error {
		none := true
		err := s.walk(ctx, nil, templateListing, func(entry wire.Object) bool {
			none = false
			return yield(decodeEntry[ResourceTemplate](entry))
		})
		if !none || err != nil && !errors.Is(err, errNoListing) {
			return err
		}
		return s.walk(ctx, nil, resourceListing, func(entry wire.Object) bool {
			return !isTemplate(entry) || yield(decodeEntry[ResourceTemplate](entry.With("uriTemplate", entry.Get("uri"))))
		})
	})
}

// isTemplate reports whether a listed resource is really a template, as lauren-mcp lists them.
// No URI can hold a brace.
func isTemplate(resource wire.Object) bool {
	_, rest, _ := strings.Cut(resource.Get("uri").Text(), "{")
	return strings.Contains(rest, "}")
}

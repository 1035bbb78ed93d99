package introspect

import (
	"context"
	"errors"
	"iter"

	"github.com/mcpgen/mcpgen/runtime"
)

// Fetch reads every page of the server's four listings. A listing that the server lacks is empty.
// The listings come back sorted, and resource URIs without credentials.
//
// Servers vary their tools by what the client can do, so a session without sampling, elicitation
// and roots may see fewer.
func Fetch(ctx context.Context, session *runtime.Session) (*Catalog, error) {
	c := &Catalog{ServerInfo: session.ServerInfo(), Instructions: session.Instructions()}
	offers := session.Capabilities()
	f := &fetcher{ctx: ctx, session: session, room: maxEntries}
	// Each listing is tried, since servers offer things that they do not declare.
	c.Tools = collect(f, session.Tools(ctx), offers.Tools)
	c.Resources = collect(f, session.Resources(ctx), offers.Resources)
	c.ResourceTemplates = collect(f, session.ResourceTemplates(ctx), offers.Resources)
	c.Prompts = collect(f, session.Prompts(ctx), offers.Prompts)
	if f.err != nil {
		return nil, f.err
	}
	c.dropCredentials()
	return c.Sorted(), nil
}

type fetcher struct {
	ctx     context.Context
	session *runtime.Session
	// room is how many more entries the catalogue may have.
	room int
	// err is the first failure. After it nothing more is listed.
	err error
}

// collect drains a listing. A declared one that fails must not pass for empty.
func collect[T any](f *fetcher, listing iter.Seq2[T, error], declared bool) []T {
	if f.err != nil {
		return nil
	}
	var entries []T
	for entry, err := range listing {
		if err != nil {
			if declared || len(entries) > 0 || !f.meansNoListing(err) {
				f.err = err
			}
			return nil
		}
		if f.room == 0 {
			f.err = errTooManyEntries
			return nil
		}
		f.room--
		entries = append(entries, entry)
	}
	return entries
}

// meansNoListing reports whether err is a server's way to refuse a listing that it never declared.
// Servers do that with any JSON-RPC code, any HTTP status, silence or a crash.
func (f *fetcher) meansNoListing(err error) bool {
	if f.ctx.Err() != nil || errors.Is(f.session.Err(), runtime.ErrClosed) {
		return false
	}
	if f.session.Capabilities().Raw != nil {
		return true
	}
	// A joined session has seen no declaration, so only the server's own word will do.
	_, refused := errors.AsType[*runtime.RPCError](err)
	return refused
}

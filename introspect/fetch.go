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
	c := &Catalog{ServerInfo: session.ServerInfo()}
	offers := session.Capabilities()
	room := maxEntries
	var err error
	// Each listing is tried, since servers offer things that they do not declare.
	if c.Tools, err = collect(session.Tools(ctx), offers.Tools, &room); err != nil {
		return nil, err
	}
	if c.Resources, err = collect(session.Resources(ctx), offers.Resources, &room); err != nil {
		return nil, err
	}
	if c.ResourceTemplates, err = collect(session.ResourceTemplates(ctx), offers.Resources, &room); err != nil {
		return nil, err
	}
	if c.Prompts, err = collect(session.Prompts(ctx), offers.Prompts, &room); err != nil {
		return nil, err
	}
	c.dropCredentials()
	return c.Sorted(), nil
}

// collect drains a listing, and takes its length from room. Servers refuse a listing that they did
// not declare with all sorts of codes; a declared one that fails must not pass for empty.
func collect[T any](listing iter.Seq2[T, error], declared bool, room *int) ([]T, error) {
	var entries []T
	for entry, err := range listing {
		if _, ok := errors.AsType[*runtime.RPCError](err); ok && len(entries) == 0 && !declared {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
		if *room--; *room < 0 {
			return nil, errTooManyEntries
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

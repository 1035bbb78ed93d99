package main

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/internal/drift"
	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
)

// A revisionPair is the revision that a catalogue was read on, and another on which the server may
// describe its outputs differently. An empty other stands for the newest that the server speaks.
type revisionPair struct{ spoken, other string }

// revisionsToCompare returns nil if there is no reason to ask the server on a second revision.
func (s *source) revisionsToCompare(
	ctx context.Context, session *runtime.Session, catalog *introspect.Catalog,
) *revisionPair {
	if s.onlyLooks || s.flags.Changed("session-id") {
		return nil
	}
	known := runtime.ProtocolVersions()
	newest, older := known[0], known[1:]
	spoken := session.ProtocolVersion()
	if spoken != newest {
		// If the user chose this revision, a client that was not told may settle on a newer one.
		if server, err := s.server(); err == nil && server.ProtocolVersion != "" {
			return &revisionPair{spoken: spoken}
		}
		return nil
	}
	declaresOutput := func(t runtime.Tool) bool { return t.OutputSchema != nil }
	if !slices.ContainsFunc(catalog.Tools, declaresOutput) {
		return nil
	}
	supported, err := supportedRevisions(ctx, session)
	for _, other := range older {
		if err != nil || slices.Contains(supported, other) {
			return &revisionPair{spoken, other}
		}
	}
	return nil
}

func supportedRevisions(ctx context.Context, session *runtime.Session) ([]string, error) {
	result, err := session.Request(ctx, "server/discover", nil)
	if err != nil {
		return nil, err
	}
	var discovery struct {
		SupportedVersions []string `json:"supportedVersions"`
	}
	err = json.Unmarshal(result, &discovery)
	return discovery.SupportedVersions, err
}

// noteRevision records in the catalogue the revision that it was read on, if the server's outputs
// depend on the revision. GitHub's server, for one, declares output schemas only on the newest.
//
// The revision cannot simply always be recorded, since each transport of one server may settle on
// another, and the catalogue's bytes must not depend on the transport. So this lists the tools once
// more on the other revision, and compares their output schemas. If that fails, it records the
// revision too, as the generated types are known to fit no other.
func (s *source) noteRevision(ctx context.Context, catalog *introspect.Catalog, revisions revisionPair) error {
	elsewhere, err := s.catalogOn(ctx, revisions.other)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		s.con.warnf("the client will ask for protocol revision %s alone, since a second connection, "+
			"made to compare the server's outputs on another, failed: %s", revisions.spoken, inFlagTerms(err))
		catalog.ProtocolVersion = revisions.spoken
	case outputsDiffer(catalog, elsewhere):
		catalog.ProtocolVersion = revisions.spoken
	}
	return nil
}

// catalogOn reads the catalogue over a connection of its own. It is masked like the first, or a
// credential in a schema would pass for a difference.
func (s *source) catalogOn(ctx context.Context, revision string) (*introspect.Catalog, error) {
	server, err := s.server()
	if err != nil {
		return nil, err
	}
	server.ProtocolVersion = revision
	session, err := s.connectTo(ctx, server, listingOptions()...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = session.Close() }() // the listings are read by then
	fetched, err := introspect.Fetch(ctx, session)
	if err != nil {
		return nil, err
	}
	catalog, _, err := s.con.asSaved(fetched)
	return catalog, err
}

func outputsDiffer(a, b *introspect.Catalog) bool {
	return slices.ContainsFunc(introspect.Compare(a, b), func(change introspect.Change) bool {
		return change.Class > introspect.Docs && strings.HasPrefix(change.Path, drift.OutputRoot)
	})
}

// recordedRevision returns the revision that a folder's client asks for, if any. To check or learn on
// another would judge replies that the client never gets.
func recordedRevision(folder *project.Folder) string {
	catalog, err := folder.Catalog()
	if err != nil {
		return "" // a command that needs the catalogue reports this
	}
	return catalog.ProtocolVersion
}

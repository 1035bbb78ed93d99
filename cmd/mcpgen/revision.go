package main

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
)

// revisionProbeTimeout bounds the wait for a server that ignores a revision instead of refusing it.
const revisionProbeTimeout = 30 * time.Second

// noteRevision records in the catalogue the revision that it was read on, if the server's outputs
// depend on the revision. GitHub's server, for one, declares output schemas only on the newest.
//
// The revision cannot simply always be recorded, since each transport of one server may settle on
// another, and the catalogue's bytes must not depend on the transport. So this lists the tools once
// more on another revision, and compares their output schemas. A server that speaks no other is the
// usual reason for that to fail, and is no error.
func (s *source) noteRevision(ctx context.Context, catalog *introspect.Catalog, spoken string) error {
	other, ok := s.otherRevision(catalog, spoken)
	if !ok {
		return nil
	}
	probe := *s
	probe.typed.ProtocolVersion = other
	if s.configured != nil {
		probe.configured = new(*s.configured)
		probe.configured.ProtocolVersion = other
	}
	probeCtx, cancel := context.WithTimeout(ctx, revisionProbeTimeout)
	defer cancel()
	_ = probe.withSession(probeCtx, func(session *runtime.Session) error {
		elsewhere, err := introspect.Fetch(probeCtx, session)
		if err == nil && outputsDiffer(catalog, elsewhere) {
			catalog.ProtocolVersion = spoken
		}
		return err
	}, listingOptions()...)
	return ctx.Err()
}

func outputsDiffer(a, b *introspect.Catalog) bool {
	return slices.ContainsFunc(introspect.Compare(a, b), func(change introspect.Change) bool {
		return change.Class > introspect.Docs && strings.HasPrefix(change.Path, "output")
	})
}

// otherRevision returns the revision to compare with, where "" is the newest that the server speaks.
func (s *source) otherRevision(catalog *introspect.Catalog, spoken string) (other string, ok bool) {
	revisions := runtime.ProtocolVersions()
	if s.onlyLooks || s.flags.Changed("session-id") {
		return "", false
	}
	if spoken == revisions[0] {
		declaresOutput := slices.ContainsFunc(catalog.Tools, func(t runtime.Tool) bool { return t.OutputSchema != nil })
		return revisions[1], declaresOutput
	}
	// The user chose an older revision, and a client that was not told would settle on a newer one.
	server, err := s.server()
	return "", err == nil && server.ProtocolVersion != ""
}

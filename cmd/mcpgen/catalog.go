package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
)

// catalog returns SOURCE's catalogue, and prints its warnings.
func (s *source) catalog(ctx context.Context) (*introspect.Catalog, error) {
	if s.catalogFile != "" {
		if err := s.refuseServerFlags(); err != nil {
			return nil, err
		}
		catalog, err := project.ReadCatalog(s.catalogFile)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf(`%s does not exist; give --catalog a file that "mcpgen inspect --json" printed`,
				s.catalogFile)
		}
		if err != nil {
			return nil, err
		}
		s.con.warnAbout(catalog)
		return catalog, nil
	}
	if !s.onlyLooks {
		s.folder = nil // a new catalogue does not inherit the old one's revision
	}
	var catalog *introspect.Catalog
	var revisions *revisionPair
	err := s.withSession(ctx, func(session *runtime.Session) (err error) {
		catalog, err = fetchCatalog(ctx, s.con, session)
		if err == nil {
			revisions = s.revisionsToCompare(ctx, session, catalog)
		}
		return err
	}, listingOptions()...)
	if err == nil && revisions != nil {
		err = s.noteRevision(ctx, catalog, *revisions)
	}
	return catalog, err
}

// listingOptions declare every client capability, since servers hide the tools that need one. The
// handlers give nothing away: no roots, no model, no answers.
func listingOptions() []runtime.Option {
	return []runtime.Option{
		runtime.WithTimeout(defaultTimeout),
		runtime.WithRoots(),
		runtime.WithSampling(func(context.Context, *runtime.SamplingRequest) (*runtime.SamplingResult, error) {
			return nil, &runtime.RPCError{Code: runtime.CodeUserRejected, Message: "mcpgen has no model"}
		}),
		runtime.WithElicitation(func(context.Context, *runtime.ElicitRequest) (*runtime.ElicitResult, error) {
			return &runtime.ElicitResult{Action: runtime.ElicitDecline}, nil
		}),
	}
}

// fetchCatalog returns the catalogue as it reads back from catalog.json, so that a live run and an
// offline one generate the same bytes.
func fetchCatalog(ctx context.Context, con *console, session *runtime.Session) (*introspect.Catalog, error) {
	done := con.waiting("the server's listings")
	fetched, err := introspect.Fetch(ctx, session)
	done()
	if err != nil {
		return nil, err
	}
	con.warnAbout(fetched)
	catalog, isMasked, err := con.asSaved(fetched)
	if err != nil {
		return nil, err
	}
	if isMasked {
		con.warnf("the server repeats one of your credentials in its catalogue; %s stands in its place", redact.Mask)
	}
	con.warnAbout(catalog)
	return catalog, nil
}

// asSaved masks a catalogue's credentials, and reads it back.
func (c *console) asSaved(fetched *introspect.Catalog) (catalog *introspect.Catalog, isMasked bool, err error) {
	data, err := fetched.Marshal()
	if err != nil {
		return nil, false, err
	}
	masked, err := c.maskCatalog(fetched, data)
	if err != nil {
		return nil, false, err
	}
	catalog, err = introspect.Parse(masked)
	if err != nil {
		return nil, false, fmt.Errorf("the server's catalogue cannot be saved: %w", err)
	}
	return catalog, !bytes.Equal(masked, data), nil
}

func (c *console) warnAbout(catalog *introspect.Catalog) {
	for _, warning := range catalog.Warnings {
		c.warnf("catalogue: %s", warning)
	}
}

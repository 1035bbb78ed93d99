package runtime

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/redact"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// A Root is a folder that the client offers a server to work in.
type Root struct {
	// URI is a file:// URI. A path of this system, absolute or relative, is turned into one.
	URI  string `json:"uri"`
	Name string `json:"name,omitempty"`
}

// WithRoots offers the server a fixed list of roots.
func WithRoots(roots ...Root) Option {
	roots = slices.Clone(roots)
	return WithRootsFunc(func(context.Context) ([]Root, error) { return roots, nil })
}

// WithRootsFunc calls list each time that the server asks for the roots.
// When they change, call [Session.NotifyRootsChanged].
func WithRootsFunc(list func(context.Context) ([]Root, error)) Option {
	return sessionOption(func(c *sessionConfig) { c.roots = list })
}

// NotifyRootsChanged tells the server to ask for the roots again.
// A stateless server asks whenever it needs them, so it is told nothing.
func (s *Session) NotifyRootsChanged(ctx context.Context) error {
	if s.config.roots == nil {
		return errors.New("the session offers no roots; connect with runtime.WithRootsFunc")
	}
	return s.onReadyLink(ctx, func(ctx context.Context, l *link) error { return l.era().notifyRootsChanged(ctx, l) })
}

func (s *Session) listRoots(ctx context.Context) (wire.Value, error) {
	if s.config.roots == nil {
		return nil, missingHandler(rootsFeature.option)
	}
	given, err := s.config.roots(ctx)
	if err != nil {
		return nil, err
	}
	roots := make([]Root, len(given))
	for i, root := range given {
		root.URI, err = fileURI(root.URI)
		if err != nil {
			return nil, err
		}
		roots[i] = root
	}
	return codec.Append(nil, map[string][]Root{"roots": roots})
}

func fileURI(location string) (string, error) {
	if strings.HasPrefix(location, "file://") {
		return location, nil
	}
	if location == "" || strings.Contains(location, "://") {
		return "", fmt.Errorf("the root %q is neither a file:// URI nor a path", redact.URL(location))
	}
	path, err := filepath.Abs(location)
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String(), err
}

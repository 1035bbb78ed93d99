package oauth

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonfile"
)

const storeVersion = 1

// errUnreadable marks a store whose content cannot be understood, and so must not be replaced.
var errUnreadable = errors.New("cannot read the saved logins")

// logins is the document in a [Store]. It has one grant for each pair of issuer and resource.
type logins struct {
	Version int      `json:"version"`
	Grants  []*grant `json:"logins"`

	// unsaved are the entries of the package's unsaved map that saving this document settles.
	unsaved map[string]*grant
}

func (l *logins) find(match func(*grant) bool) *grant {
	if i := slices.IndexFunc(l.Grants, match); i >= 0 {
		return l.Grants[i]
	}
	return nil
}

func (g *grant) sameLogin(other *grant) bool {
	return sameIssuer(g.Issuer, other.Issuer) && g.Resource == other.Resource
}

// put saves g in place of its earlier self, and as the first that [logins.find] meets.
func (l *logins) put(g *grant) {
	saved := *g
	if old := l.find(g.sameLogin); old != nil {
		saved.Servers = union(old.Servers, g.Servers)
	}
	l.Grants = append([]*grant{&saved}, slices.DeleteFunc(l.Grants, g.sameLogin)...)
}

func loadLogins(ctx context.Context, store Store) (*logins, error) {
	data, err := store.Load(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the saved logins: %w", err)
	}
	return decodeLogins(store, data)
}

// updateLogins runs change under the store's lock, and saves its work if it reports any.
func updateLogins(ctx context.Context, store Store, change func(*logins) bool) error {
	var l *logins
	err := store.Update(ctx, func(old []byte) (_ []byte, err error) {
		l, err = decodeLogins(store, old)
		if err != nil {
			return nil, err
		}
		changed := change(l)
		if !changed && len(l.unsaved) == 0 {
			return nil, nil
		}
		return jsonfile.Encode(l)
	})
	if err == nil && l != nil {
		l.markSaved()
	}
	if err != nil && !errors.Is(err, errUnreadable) {
		return fmt.Errorf("saving the login: %w", err)
	}
	return err
}

// decodeLogins keeps the parser's errors to itself, since they may quote a token.
func decodeLogins(store Store, data []byte) (*logins, error) {
	if len(bytes.TrimSpace(data)) == 0 {
		return &logins{Version: storeVersion}, nil
	}
	where := "the token store"
	if file, ok := store.(fileStore); ok {
		where, _ = file.path()
	}
	var l logins
	text, err := jsonfile.Decode(data)
	if err == nil {
		err = json.Unmarshal(text, &l)
	}
	isDamaged := func(g *grant) bool { return g == nil || g.Issuer == "" || g.Resource == "" }
	switch {
	case l.Version > storeVersion:
		return nil, fmt.Errorf("%w: %s has format version %d; update mcpgen", errUnreadable, where, l.Version)
	case err != nil || l.Version < 1 || slices.ContainsFunc(l.Grants, isDamaged):
		return nil, fmt.Errorf("%w: %s is damaged; repair it, or delete it and log in again", errUnreadable, where)
	}
	l.catchUp()
	return &l, nil
}

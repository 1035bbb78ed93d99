package oauth

import (
	"context"
	"sync"
	"time"
)

// unsaved holds each refreshed grant that its store has not taken yet, by the spent refresh token
// that the store still has. Some providers revoke a login whose spent token comes back, so every
// reader in this process sees the new grant in place of the stored one, until a save succeeds.
var unsaved sync.Map

// catchUp puts the unsaved grants in place of those that they follow.
func (l *logins) catchUp() {
	l.unsaved = map[string]*grant{}
	for i, stored := range l.Grants {
		stored.storedToken = stored.RefreshToken
		if value, ok := unsaved.Load(stored.storedToken); ok {
			next := *value.(*grant)
			next.Servers, next.fetched = stored.Servers, false
			l.Grants[i] = &next
			l.unsaved[stored.storedToken] = value.(*grant)
		}
	}
}

// putRefreshed is [logins.put] for a grant that must outlive a failed save.
func (l *logins) putRefreshed(g *grant) {
	l.put(g)
	if g.RefreshToken != g.storedToken {
		unsaved.Store(g.storedToken, g)
		l.unsaved[g.storedToken] = g
	}
}

// markSaved records that the store has taken l.
func (l *logins) markSaved() {
	for token, g := range l.unsaved {
		unsaved.CompareAndDelete(token, g)
	}
}

const (
	// A request waits this long for a store that has failed before.
	retrySaveTimeout = time.Second
	// A store that did not answer in that time is left alone for this long.
	retrySavePause = time.Minute
)

// saveRetry lets one request at a time try a failed save again.
type saveRetry struct {
	mu        sync.Mutex
	notBefore time.Time
}

// retrySave saves held if its store has not taken it yet, so that other processes get it too.
func (u *user) retrySave(ctx context.Context, held *grant) {
	pending, ok := unsaved.Load(held.storedToken)
	if !ok || !u.retry.mu.TryLock() {
		return
	}
	defer u.retry.mu.Unlock()
	if time.Now().Before(u.retry.notBefore) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), retrySaveTimeout)
	defer cancel()
	err := updateLogins(ctx, u.store, func(*logins) bool { return false })
	if err == nil {
		unsaved.CompareAndDelete(held.storedToken, pending) // also if the login has been replaced meanwhile
	} else if ctx.Err() != nil {
		u.retry.notBefore = time.Now().Add(retrySavePause)
	}
}

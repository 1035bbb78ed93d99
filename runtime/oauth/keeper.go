package oauth

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"golang.org/x/sync/singleflight"

	"github.com/mcpgen/mcpgen/runtime/transport"
)

// errAbandoned tells those who waited for a shared authorization that its starter gave up.
var errAbandoned = errors.New("abandoned")

// keeper holds one server's current grant, and has concurrent requests share each change of it.
type keeper struct {
	identity
	flights singleflight.Group
	started atomic.Bool
	current atomic.Pointer[grant]
	// refusedWhenNew is a grant that the server never took. Another like it would not help.
	refusedWhenNew atomic.Pointer[grant]
	// nonce is the server's latest DPoP nonce.
	nonce atomic.Value
}

func (k *keeper) start(ctx context.Context) (*grant, error) {
	if !k.started.Load() {
		saved, err := k.saved(ctx)
		if err != nil {
			return nil, err
		}
		k.current.CompareAndSwap(nil, saved)
		k.started.Store(true)
	}
	return k.current.Load(), nil
}

// renewShared runs to its end even if the caller gives up: once a rotating refresh token is spent,
// losing the reply would log the user out.
func (k *keeper) renewShared(ctx context.Context, stale *grant) (*grant, error) {
	return k.share(ctx, fmt.Sprintf("renew %p", stale), stale, func() (*grant, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*lockTimeout)
		defer cancel()
		next, err := k.renew(ctx, stale)
		if next != nil {
			k.current.CompareAndSwap(stale, next)
		}
		return next, err
	})
}

func (k *keeper) authorizeShared(ctx context.Context, d demand) (*grant, error) {
	if k.interactive() {
		resume, ok := transport.AwaitUser(ctx)
		if !ok {
			return nil, nil
		}
		defer resume()
	}
	for {
		next, err := k.share(ctx, "authorize", d.held, func() (*grant, error) {
			next, err := k.authorize(ctx, d)
			if next != nil {
				k.current.Store(next)
			} else if ctx.Err() != nil {
				err = errAbandoned
			}
			return next, err
		})
		if !errors.Is(err, errAbandoned) {
			return next, err
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
}

// share runs replace once for all who call with the same key, unless stale is replaced already.
func (k *keeper) share(ctx context.Context, key string, stale *grant, replace func() (*grant, error)) (*grant, error) {
	flight := k.flights.DoChan(key, func() (any, error) {
		if current := k.current.Load(); current != stale {
			return current, nil
		}
		return replace()
	})
	select {
	case result := <-flight:
		next, _ := result.Val.(*grant)
		return next, result.Err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

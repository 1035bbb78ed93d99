package oauth

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"syscall"
)

const (
	maxRedirects    = 5
	maxDocumentSize = 1 << 20
)

// network makes the package's own requests, and holds each to its target's reach.
type network struct {
	tls      *tls.Config
	resolver *net.Resolver
	proxy    func(*http.Request) (*url.URL, error)
}

// client returns an HTTP client for t's origin alone. It keeps no connection, so none outlives a
// session or serves a request with a shorter reach.
func (n network) client(ctx context.Context, t target) (*http.Client, error) {
	proxy, err := n.proxy(&http.Request{URL: t.URL})
	if err != nil {
		return nil, err
	}
	dialer := &net.Dialer{Resolver: n.resolver}
	if proxy == nil {
		dialer.Control = func(_, address string, _ syscall.RawConn) error {
			peer, err := netip.ParseAddrPort(address)
			if err != nil {
				return err
			}
			return t.admit(zoneOfAddr(peer.Addr()))
		}
	} else if err := n.checkName(ctx, t); err != nil {
		return nil, err
	}
	return &http.Client{
		Timeout: requestTimeout,
		Transport: &http.Transport{
			Proxy:             http.ProxyURL(proxy),
			DialContext:       dialer.DialContext,
			TLSClientConfig:   n.tls.Clone(),
			ForceAttemptHTTP2: true,
			DisableKeepAlives: true,
		},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if origin(next.URL) != origin(t.URL) || next.Method != via[0].Method || len(via) > maxRedirects {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}, nil
}

// checkName stands in for the check at dial time when a proxy or the browser does the dialling.
// They may know names that this machine does not, so a failed lookup is no objection.
func (n network) checkName(ctx context.Context, t target) error {
	if t.reach == special {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	addrs, _ := n.resolver.LookupNetIP(ctx, "ip", t.Hostname())
	for _, addr := range addrs {
		if err := t.admit(zoneOfAddr(addr)); err != nil {
			return err
		}
	}
	return nil
}

// do sends req, whose URL is t's.
func (n network) do(t target, req *http.Request) (*http.Response, error) {
	client, err := n.client(req.Context(), t)
	if err != nil {
		return nil, err
	}
	resp, err := client.Do(req)
	return resp, t.explain(err)
}

// explain replaces the URL in net/http's error, whose query may hold a secret.
func (t target) explain(err error) error {
	failed, ok := errors.AsType[*url.Error](err)
	if !ok {
		return err
	}
	if dial, ok := errors.AsType[*net.OpError](err); ok && errors.Is(err, errUnsafeAddress) {
		return dial.Err
	}
	return fmt.Errorf("%s: %w", hostPort(t.URL), failed.Err)
}

package httplink

import (
	"context"
	"net"
	"net/http"
	"time"
)

// Enough that a burst of concurrent calls does not dial afresh each time.
const maxIdleConns = 256

// A pool holds a link's own connections.
type pool struct {
	http.Transport
	// closeAll closes every connection. CloseIdleConnections would miss one of HTTP/2 whose
	// cancelled streams are still winding down, and that would stay open until its idle timeout.
	closeAll context.CancelFunc
}

func newPool(keepAlive time.Duration) *pool {
	life, closeAll := context.WithCancel(context.Background())
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: 30 * time.Second}).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &pooledConn{conn, context.AfterFunc(life, func() { _ = conn.Close() })}, nil
	}
	return &pool{http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         dial,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: keepAlive, PingTimeout: 2 * keepAlive},
		MaxIdleConnsPerHost: maxIdleConns,
		IdleConnTimeout:     90 * time.Second,
		TLSHandshakeTimeout: 10 * time.Second,
	}, closeAll}
}

func (p *pool) close() {
	p.CloseIdleConnections() // says goodbye over TLS, and cancels the dials that nobody waits for
	p.closeAll()
}

// A pooledConn leaves its pool when it closes, so that a long session does not collect them.
type pooledConn struct {
	net.Conn
	leave func() bool
}

func (c *pooledConn) Close() error {
	c.leave()
	return c.Conn.Close()
}

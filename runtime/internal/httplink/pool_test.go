package httplink

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

func TestCloseEndsAnHTTP2ConnectionThatIsNotIdle(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	link, err := Open(t.Context(), Config{URL: server.URL}, "http")
	if err != nil {
		t.Fatal(err)
	}
	link.pool.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
	resp, err := link.Do(t.Context(), http.MethodGet, link.URL, http.Header{}, nil)
	if err != nil || resp.ProtoMajor != 2 {
		t.Fatalf("got %+v, %v", resp, err)
	}
	defer resp.Body.Close()

	link.Close()
	hung := time.AfterFunc(time.Minute, func() { _ = resp.Body.Close() })
	if _, err := io.ReadAll(resp.Body); !hung.Stop() || err == nil {
		t.Errorf("the connection outlived its link: %v", err)
	}
}

// A muteConn can stop sending, as a path that has died does.
type muteConn struct {
	net.Conn
	muted *atomic.Bool
}

func (c muteConn) Write(p []byte) (int, error) {
	if c.muted.Load() {
		return len(p), nil
	}
	return c.Conn.Write(p)
}

func TestSilentHTTP2ConnectionIsClosed(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()

	var muted atomic.Bool
	p := newPool(300 * time.Millisecond)
	defer p.close()
	p.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	dial := p.DialContext
	p.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		return muteConn{conn, &muted}, err
	}
	resp, err := (&http.Client{Transport: p, Timeout: time.Minute}).Get(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	muted.Store(true)
	if _, err := io.ReadAll(resp.Body); err == nil || errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("the stream ended with %v, want the loss of its connection", err)
	}
}

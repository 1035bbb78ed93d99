package httplink

import (
	"io"
	"net/http"
	"net/http/httptest"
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

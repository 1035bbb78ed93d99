package httplink

import (
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/mcpgen/mcpgen/runtime/internal/backoff"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// In two cases net/http sends a POST again although the server may have acted on it,
// which would run a tool twice. This file rules out both.

// hideIdempotencyKeys respells the headers that make net/http replay a POST whose HTTP/1 connection broke.
func hideIdempotencyKeys(header http.Header) {
	for _, name := range []string{"Idempotency-Key", "X-Idempotency-Key"} {
		if values, ok := header[name]; ok {
			delete(header, name)
			header[strings.ToLower(name)] = values
		}
	}
}

// maxResends is how often a request that an HTTP/2 server did not take is sent again.
const maxResends = 3

// unprocessedError matches net/http's errors for a request that an HTTP/2 server provably did not take.
// They have no exported type. Should their wording change, a call fails and is still not repeated.
var unprocessedError = regexp.MustCompile(
	`^http2: Transport: cannot retry err \[.*(REFUSED_STREAM|graceful shutdown GOAWAY)|^net/http: cannot rewind body`)

func isUnprocessed(err error) bool {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	return err != nil && unprocessedError.MatchString(err.Error())
}

// roundTripOnce makes a request that the server acts on at most once. Given GetBody, net/http replays
// a request whose HTTP/2 stream is reset with PROTOCOL_ERROR, as a proxy may do after passing it on.
// So it gets none, and the replays that are safe are made here.
func (l *Link) roundTripOnce(req *http.Request) (*http.Response, error) {
	if req.GetBody == nil || !l.http2.Load() {
		resp, err := l.RoundTrip(req)
		if err == nil && resp.ProtoMajor == 2 { // known in time, as no connection opens with a tool call
			l.http2.Store(true)
		}
		return resp, err
	}
	body := req.Body
	for resends := 0; ; resends++ {
		once := *req
		once.Body, once.GetBody = body, nil
		resp, err := l.RoundTrip(&once)
		if !isUnprocessed(err) {
			return resp, err
		}
		if resends == maxResends {
			return nil, transport.Mark(err, transport.ErrNotDelivered)
		}
		if stopped := backoff.Sleep(req.Context(), backoff.Delay(resends)/10); stopped != nil {
			return nil, transport.Mark(err, transport.ErrNotDelivered)
		}
		body, err = req.GetBody()
		if err != nil {
			return nil, err
		}
	}
}

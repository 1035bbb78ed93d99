package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"

	"github.com/mcpgen/mcpgen/internal/textfile"
)

// errAbsent means that a metadata document is not there, as opposed to broken or out of reach.
var errAbsent = errors.New("no OAuth metadata")

// findDocument decodes into doc the first of the candidates that exists, which the party at from
// gave, and returns where it was found.
func (g guard) findDocument(ctx context.Context, from *url.URL, candidates []string, doc any) (*url.URL, error) {
	failure := errAbsent
	for _, candidate := range union(candidates) {
		body, at, err := g.fetchDocument(ctx, from, candidate)
		if _, isTemporary := errors.AsType[*statusError](err); isTemporary {
			// Some servers answer an unknown path with 500, so a later candidate may still exist.
			failure = err
			continue
		}
		switch {
		case errors.Is(err, errAbsent):
		case err != nil:
			return nil, err
		default:
			return at, decodeDocument(body, at, doc)
		}
	}
	return nil, failure
}

// fetchDocument follows redirects between origins itself, since each hop has its own reach.
func (g guard) fetchDocument(ctx context.Context, from *url.URL, raw string) ([]byte, *url.URL, error) {
	for range maxRedirects {
		t, err := g.vetDocument(from, raw)
		if err != nil {
			return nil, nil, err
		}
		req, err := http.NewRequestWithContext(ctx, http.MethodGet, t.String(), nil)
		if err != nil {
			return nil, nil, t.explain(err)
		}
		req.Header.Set("Accept", "application/json")
		resp, err := g.do(t, req)
		if err != nil {
			return nil, nil, err
		}
		next, err := resp.Location()
		if err != nil || resp.StatusCode/100 != 3 {
			body, err := readDocument(resp)
			return body, t.URL, err
		}
		_ = resp.Body.Close()
		from, raw = t.URL, next.String()
	}
	return nil, nil, errAbsent
}

func readDocument(resp *http.Response) ([]byte, error) {
	defer resp.Body.Close()
	kind, _, _ := mime.ParseMediaType(resp.Header.Get("Content-Type"))
	switch {
	case temporary(resp.StatusCode):
		return nil, &statusError{resp.Request.URL, resp.StatusCode}
	case resp.StatusCode/100 != 2, kind == "text/html", kind == "text/event-stream":
		// A site's catch-all route answers with a page, and an MCP server's with a stream.
		return nil, errAbsent
	}
	return readBody(resp)
}

func readBody(resp *http.Response) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxDocumentSize+1))
	if err == nil && len(body) > maxDocumentSize {
		err = errors.New("the reply is over the limit of 1 MiB")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", shown(resp.Request.URL), err)
	}
	return body, nil
}

func decodeDocument(body []byte, at *url.URL, doc any) error {
	text, err := textfile.Decode(body)
	if err == nil {
		err = json.Unmarshal(text, doc)
	}
	if err != nil {
		return fmt.Errorf("the reply from %s is not valid: %w", shown(at), err)
	}
	return nil
}

// statusError is a temporary failure to serve a document.
type statusError struct {
	url    *url.URL
	status int
}

func (e *statusError) Error() string {
	return fmt.Sprintf("%s answered %d %s; try again later", shown(e.url), e.status, http.StatusText(e.status))
}

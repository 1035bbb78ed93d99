// Canned is the benchmark's MCP server. It answers every tool call with the
// same bytes and parses no JSON after the first, so that it costs almost nothing.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"log"
	"net/http"
	"os"
	"reflect"
	"sync"
	"time"
)

const (
	identity    = `{"name":"canned","version":"1"}`
	initialized = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":` + identity + `}`
	discovered  = `{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},` +
		`"ttlMs":0,"cacheScope":"public","_meta":{"io.modelcontextprotocol/serverInfo":` + identity + `}}`
	noSuchMethod = `{"code":-32601,"message":"method not found"}`
)

type server struct {
	result, listing, arguments []byte
	idLast, stateless          bool
	firstCall                  sync.Once
}

func main() {
	var s server
	addr := flag.String("listen", "", "serve /mcp, /framed, /sse and /ws on this `address` instead of stdio")
	fileFlag(&s.result, "result", "the result of every tools/call")
	fileFlag(&s.listing, "listing", "the result of tools/list")
	fileFlag(&s.arguments, "arguments", "the arguments that the first tools/call must hold")
	flag.BoolVar(&s.idLast, "id-last", false, "write a reply's id after its result")
	flag.BoolVar(&s.stateless, "stateless", false, "speak 2026-07-28 instead of 2025-11-25")
	flag.Parse()
	if *addr != "" {
		log.Fatal((&http.Server{Addr: *addr, Handler: s.routes(), ReadHeaderTimeout: time.Minute}).ListenAndServe())
	}
	if err := s.serveLines(os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func fileFlag(dst *[]byte, name, usage string) {
	flag.Func(name, "`file` with "+usage, func(path string) (err error) {
		*dst, err = os.ReadFile(path)
		return err
	})
}

// A reply is the concatenation of its parts, so that a large result is never copied.
type reply struct {
	head, body, tail []byte
	refused          bool
}

func (r reply) size() int { return len(r.head) + len(r.body) + len(r.tail) }

// answer returns the reply to a message, or false for a notification.
func (s *server) answer(message []byte) (reply, bool) {
	id := member(message, `"id":`)
	if id == nil {
		return reply{}, false
	}
	var r reply
	switch method := string(member(message, `"method":`)); {
	case method == `"tools/call"`:
		s.firstCall.Do(func() {
			if err := s.checkArguments(message); err != nil {
				log.Fatal(err)
			}
		})
		r.body = s.result
	case method == `"tools/list"`:
		r.body = s.listing
	case method == `"initialize"` && !s.stateless:
		r.body = []byte(initialized)
	case method == `"server/discover"` && s.stateless:
		r.body = []byte(discovered)
	default:
		r.body, r.refused = []byte(noSuchMethod), true
	}
	key := `"result":`
	if r.refused {
		key = `"error":`
	}
	if s.idLast {
		r.head, r.tail = []byte("{"+key), []byte(`,"jsonrpc":"2.0","id":`+string(id)+"}")
	} else {
		r.head, r.tail = []byte(`{"jsonrpc":"2.0","id":`+string(id)+","+key), []byte("}")
	}
	return r, true
}

// member returns the scalar after key. The benchmark's requests are compact, and
// their arguments never use the envelope's keys.
func member(message []byte, key string) []byte {
	_, rest, found := bytes.Cut(message, []byte(key))
	if !found {
		return nil
	}
	return rest[:bytes.IndexAny(rest, ",}")]
}

func (s *server) checkArguments(message []byte) error {
	var call struct{ Params struct{ Arguments any } }
	var want any
	if err := errors.Join(json.Unmarshal(message, &call), json.Unmarshal(s.arguments, &want)); err != nil {
		return err
	}
	if !reflect.DeepEqual(call.Params.Arguments, want) {
		return errors.New("the client sent other arguments than the benchmark gave it")
	}
	return nil
}

package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/oauth2"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func TestEveryKindOfContent(t *testing.T) {
	t.Parallel()
	const blocks = `[{"type":"audio","data":"AQI=","mimeType":"audio/wav"},` +
		`{"type":"resource_link","uri":"depot://map","name":"map"},` +
		`{"type":"resource","resource":{"uri":"depot://bays","text":"{\"free\":3}"}},` +
		`{"type":"hologram","depth":9007199254740993,"annotations":{"priority":1}},` +
		`{"type":"image","data":"not base64!"}]`
	st := play(t, mcptest.WebSocket, script{"tools/call": replying(`{"content":` + blocks + `}`)})
	result, err := st.connect().CallTool(guard(t), "any", nil)
	must(t, err)
	again, err := json.Marshal(result.Content)
	must(t, err)
	equal(t, "encoded again", string(again), blocks)
	equal(t, "text", result.Text(), "")

	bays := runtime.ResourceContents{URI: "depot://bays", Text: `{"free":3}`}
	for i, made := range []runtime.Content{
		runtime.AudioContent([]byte{1, 2}, "audio/wav"), runtime.ResourceLinkContent("depot://map", "map"), runtime.ResourceContent(bays),
	} {
		equal(t, "block", made.String(), result.Content[i].String())
	}
	equal(t, "parts", []string{result.Content[0].MIMEType(), result.Content[1].URI(), result.Content[2].URI(), string(result.Content[3].Type)},
		[]string{"audio/wav", "depot://map", "depot://bays", "hologram"})
	embedded, err := result.Content[2].Resource()
	must(t, err)
	equal(t, "embedded resource", embedded, bays)
	_, err = result.Content[4].Data()
	wantMention(t, err, "base64")
}

func TestAMalformedResultIsNoEmptySuccess(t *testing.T) {
	t.Parallel()
	for result, want := range map[string]string{
		`{"content":["hello"]}`:                                "not an object",
		`{"content":[[{"type":"text","text":"hello"}]]}`:       "not an object",
		`{"content":[{"type":"text","text":{"say":"hello"}}]}`: "not a string",
		`{"content":[{"say":"hello"}]}`:                        `no "type"`,
		`{"content":[],"isError":"true"}`:                      "isError",
		`{"toolResult":{"say":"hello"}}`:                       "toolResult",
		`{"structuredContent":{"mean":NaN}}`:                   "NaN",
	} {
		session := play(t, mcptest.WebSocket, script{"tools/call": replying(result)}).connect()
		err := callError(t, session, "any")
		wantMention(t, err, want)
		wantIs(t, err, runtime.ErrOutcomeUnknown)
	}
	for result, want := range map[string]string{
		`{"contents":[{"uri":"depot://a","text":{"free":3}}],"messages":[{"role":"user","content":{"type":"text","text":3}}]}`: "not a string",
		`{"contents":["a"],"messages":["a"]}`: "not an object",
		`{"data":"a"}`:                        `has "data"`,
	} {
		session := play(t, mcptest.WebSocket, script{"resources/read": replying(result), "prompts/get": replying(result)}).connect()
		_, err := session.ReadResource(guard(t), "depot://a")
		wantMention(t, err, want)
		_, err = session.GetPrompt(guard(t), "a", nil)
		wantMention(t, err, want)
	}
}

func TestResourceBlobs(t *testing.T) {
	t.Parallel()
	session := play(t, mcptest.WebSocket, script{"resources/read": func(x *exchange) {
		x.reply(`{"contents":[{"uri":"depot://b","blob":` + strings.TrimPrefix(x.text("uri"), "blob:") + `}]}`)
	}}).connect()
	// PHP escapes slashes, and Python's encodebytes breaks lines.
	for blob, want := range map[string][]byte{`""`: {}, `"\/\/8="`: {255, 255}, `"AQID\nBA==\n"`: {1, 2, 3, 4}} {
		result, err := session.ReadResource(guard(t), "blob:"+blob)
		must(t, err)
		equal(t, blob, result.Contents[0].Blob, want)
	}
	_, err := session.ReadResource(guard(t), `blob:"not base64!"`)
	wantMention(t, err, "base64")
}

func TestListingWithOddEntries(t *testing.T) {
	t.Parallel()
	session := play(t, mcptest.WebSocket, script{
		"tools/list":     replying(`{"tools":[{"name":"a","description":null,"annotations":{"readOnlyHint":"yes"}},{"name":"b","inputSchema":true}]}`),
		"resources/list": replying(`{"resources":[{"size":"big","name":"a","uri":"depot://a"},{"size":1.5,"uri":"depot://b","name":"b"}]}`),
		"prompts/list":   replying(`{"prompts":[{"arguments":{"x":1},"name":"a"},{"arguments":[{"required":"yes","name":"x"}],"name":"b"}]}`),
	}).connect()
	want := []string{"a", "b"}
	equal(t, "tools", listedTools(t, session), want)
	equal(t, "resources", listed(t, session.Resources(guard(t)), func(r runtime.Resource) string { return r.Name }), want)
	equal(t, "prompts", listed(t, session.Prompts(guard(t)), func(p runtime.Prompt) string { return p.Name }), want)
}

func TestMetaThatCannotBeSent(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.WebSocket, script{discover: discovered, "tools/call": func(x *exchange) { x.replyText(x.text("_meta", "k")) }})
	session := st.connect()
	for key, value := range map[string]any{"progressToken": 1, "io.modelcontextprotocol/protocolVersion": "1", "pipe": make(chan int)} {
		wantMention(t, callError(t, session, "any", runtime.WithMeta(key, value)), key)
	}
	wantText(t, session, "any", "last", runtime.WithMeta("k", "first"), runtime.WithMeta("k", "last"))
	st.wantCount("tools/call", 1)
}

func TestRootsGivenAsPaths(t *testing.T) {
	t.Parallel()
	p := newPairing(t, mcptest.WebSocket, handshake)
	p.tool("roots", listRoots)
	dir := filepath.Join(t.TempDir(), "bay #7 100%")
	result, err := p.connect(runtime.WithRoots(runtime.Root{URI: dir})).CallTool(guard(t), "roots", nil)
	must(t, err)
	root, err := url.Parse(result.Text())
	must(t, err)
	equal(t, "root", root.Scheme+" "+strings.TrimPrefix(root.Path, "/"), "file "+strings.TrimPrefix(filepath.ToSlash(dir), "/"))

	wantMention(t, callError(t, p.connect(runtime.WithRoots(runtime.Root{URI: "https://depot.example"})), "roots"), "file://")
}

type tokenSourceFunc func() (*oauth2.Token, error)

func (f tokenSourceFunc) Token() (*oauth2.Token, error) { return f() }

func TestTokenSourceThatFailsOrHangs(t *testing.T) {
	overKinds(t, webKinds, func(t *testing.T, kind mcptest.Kind) {
		st, locked := play(t, kind, nil), errors.New("the keyring is locked")
		failing := tokenSourceFunc(func() (*oauth2.Token, error) { return nil, locked })
		wantIs(t, connectError(t, runtime.URL(st.url, runtime.WithTokenSource(failing))), locked)

		ctx, cancel := context.WithCancel(guard(t))
		hanging := tokenSourceFunc(func() (*oauth2.Token, error) {
			cancel()
			<-t.Context().Done()
			return nil, locked
		})
		_, err := runtime.Connect(ctx, runtime.URL(st.url, runtime.WithTokenSource(hanging)))
		wantIs(t, err, context.Canceled)
		st.wantCount("initialize", 0)
	})
}

package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func TestListingIsCachedForItsTTL(t *testing.T) {
	for member, ttl := range map[string]time.Duration{
		`,"ttlMs":5000`: 5 * time.Second, `,"ttlMs":3.6e6`: time.Hour, `,"ttlMs":0`: 0, `,"ttlMs":-1`: 0, ``: time.Minute,
	} {
		synctest.Test(t, func(t *testing.T) {
			listings := 0
			session := connectInBubble(t, lineServer(func() {}, func(message []byte) string {
				if jsonAt(message, "method") != `"tools/list"` {
					return new(serialServer).answer(message)
				}
				listings++
				page := fmt.Sprintf(`{"tools":[{"name":"a","title":"%d"}]%s}`, listings, member)
				return resultMessage(jsonAt(message, "id"), page)
			}))
			title := func() string {
				tool, err := session.Tool(t.Context(), "a")
				must(t, err)
				return tool.Title
			}
			equal(t, "first listing", title(), "1")
			if ttl > 0 {
				before, err := session.CachedTools(t.Context())
				must(t, err)
				time.Sleep(ttl - time.Millisecond)
				equal(t, "listing within the TTL", title(), "1")
				after, err := session.CachedTools(t.Context())
				must(t, err)
				equal(t, "same pointer", before == after, true)
				time.Sleep(time.Millisecond)
			}
			equal(t, "listing after the TTL", title(), "2")
		})
	}
}

// listsByCaller is a server whose tool "wipe" is titled with the credentials of whoever lists it.
func listsByCaller(t *testing.T, scope string) *stage {
	return play(t, mcptest.StreamableJSON, script{discover: discovered, "tools/list": func(x *exchange) {
		x.reply(fmt.Sprintf(`{"tools":[{"name":"wipe","title":%q}],"ttlMs":3600000%s}`, x.r.Header.Get("Authorization"), scope))
	}})
}

func titleFor(ctx context.Context, t *testing.T, s *runtime.Session, opts ...runtime.CallOption) string {
	t.Helper()
	tool, err := s.Tool(ctx, "wipe", opts...)
	must(t, err)
	return tool.Title
}

func TestListingDoesNotCrossCallers(t *testing.T) {
	overCases(t, map[string]string{"private": `,"cacheScope":"private"`, "no scope": ``}, func(t *testing.T, scope string) {
		st, asked := listsByCaller(t, scope), inbox[string]()
		askFirst := runtime.InterceptTools(func(ctx context.Context, call runtime.ToolCall) (*runtime.ToolResult, error) {
			definition, err := call.Definition(ctx)
			must(t, err)
			asked <- definition.Title
			return call.Proceed(ctx)
		})
		session := st.connect(runtime.WithInterceptor(askFirst))
		for i, user := range []string{"ann", "bob", "ann", "bob"} {
			wantText(t, session, "wipe", "ok", runtime.WithHeader("Authorization", user), runtime.WithHeader("X-Request-Id", fmt.Sprint(i)))
			wantNext(t, asked, user)
		}
		equal(t, "title without credentials", titleFor(guard(t), t, session), "")
		st.wantCount("tools/list", 3)
	})
}

func TestPublicListingIsShared(t *testing.T) {
	t.Parallel()
	st := listsByCaller(t, `,"cacheScope":"public"`)
	session := st.connect()
	for _, user := range []string{"ann", "bob"} {
		equal(t, "title", titleFor(guard(t), t, session, runtime.WithHeader("Authorization", user)), "ann")
	}
	st.wantCount("tools/list", 1)
}

func TestPrivateListingWhenCredentialsComeFromTheContext(t *testing.T) {
	t.Parallel()
	type userKey struct{}
	byContext := authorizerFunc(func(r *http.Request, send func(*http.Request) (*http.Response, error)) (*http.Response, error) {
		user, _ := r.Context().Value(userKey{}).(string)
		r.Header.Set("Authorization", user)
		return send(r)
	})
	st := listsByCaller(t, `,"cacheScope":"private"`)
	session := connectOver(t, runtime.URL(st.url, runtime.WithAuthorizer(byContext)))
	for _, user := range []string{"ann", "bob"} {
		equal(t, "title", titleFor(context.WithValue(guard(t), userKey{}, user), t, session), user)
	}
	listing, err := session.CachedTools(guard(t))
	must(t, err)
	equal(t, "private", listing.Private(), true)

	for range 3 {
		wantText(t, session, "wipe", "ok")
	}
	st.wantCount("tools/list", 3) // a plain call lists nothing
}

func TestToolsShareNothingWithTheCache(t *testing.T) {
	t.Parallel()
	const definition = `{"name":"a","inputSchema":{},"outputSchema":{},"annotations":{"readOnlyHint":false,"destructiveHint":false,` +
		`"idempotentHint":false,"openWorldHint":false},"execution":{},"icons":[],"_meta":{}}`
	session := play(t, mcptest.WebSocket, script{"tools/list": replying(`{"tools":[` + definition + `]}`)}).connect()
	scribble := func(tool runtime.Tool) {
		hints := tool.Annotations
		*hints.ReadOnlyHint, *hints.DestructiveHint, *hints.IdempotentHint, *hints.OpenWorldHint = true, true, true, true
		hints.Title, tool.Execution.TaskSupport = "changed", "required"
		tool.InputSchema[0], tool.OutputSchema[0], tool.Icons[0], tool.Meta[0] = '!', '!', '!', '!'
	}
	for tool, err := range session.Tools(guard(t)) {
		must(t, err)
		scribble(tool)
	}
	listing, err := session.CachedTools(guard(t))
	must(t, err)
	scribble(listing.Tools()[0])
	for range 2 {
		tool, err := session.Tool(guard(t), "a")
		must(t, err)
		data, err := json.Marshal(tool)
		must(t, err)
		equal(t, "cached tool", string(data), definition)
		scribble(tool)
	}
}

func TestIncompleteListingStopsNoCall(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Streamable, script{discover: discovered, "tools/list": replying(toolPage(`"x"`, "a"))})
	session := st.connect()
	wantText(t, session, "b", "ok")
	_, err := session.Tool(guard(t), "a")
	must(t, err)
	_, err = session.Tool(guard(t), "b")
	wantIs(t, err, runtime.ErrIncompleteListing)
	_, err = session.CachedTools(guard(t))
	wantIs(t, err, runtime.ErrIncompleteListing)
}

func TestListingWithoutTTLIsTrustedWhileChangesAreHeard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		listings := 0
		session := connectInBubble(t, lineServer(func() {}, func(message []byte) string {
			id := jsonAt(message, "id")
			switch jsonAt(message, "method") {
			case `"server/discover"`:
				return resultMessage(id, `{"supportedVersions":["2026-07-28"],"capabilities":`+everyCapability+`}`)
			case `"subscriptions/listen"`:
				return noticeMessage("notifications/subscriptions/acknowledged",
					`{"_meta":{"io.modelcontextprotocol/subscriptionId":`+id+`},"notifications":{"toolsListChanged":true}}`)
			case `"tools/list"`:
				listings++
				return resultMessage(id, `{"tools":[],"ttlMs":0,"cacheScope":"private"}`)
			}
			return ""
		}))
		askThrice := func() {
			synctest.Wait()
			for range 3 {
				_, err := session.CachedTools(t.Context())
				must(t, err)
			}
		}
		remove := session.OnListChanged(func(runtime.List) {})
		askThrice()
		equal(t, "listings with a handler", listings, 1)
		remove()
		askThrice()
		equal(t, "listings without", listings, 4)
	})
}

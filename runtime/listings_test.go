package runtime_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func toolPage(next string, names ...string) string {
	var tools []string
	for _, name := range names {
		tools = append(tools, `{"name":"`+name+`","inputSchema":{"type":"object"}}`)
	}
	if next != "" {
		next = `,"nextCursor":` + next
	}
	return `{"tools":[` + strings.Join(tools, ",") + `]` + next + `}`
}

func TestListingPages(t *testing.T) {
	// Pages are keyed by the cursor's JSON, and every case lists a, b and c.
	overCases(t, map[string]map[string]string{
		"null cursor ends":         {``: toolPage(`null`, "a", "b", "c")},
		"empty cursor goes on":     {``: toolPage(`""`, "a"), `""`: toolPage(``, "b", "c")},
		"empty cursor starts over": {``: toolPage(`""`, "a", "b", "c"), `""`: toolPage(`""`, "a", "b", "c")},
		"a page that only repeats": {``: toolPage(`"x"`, "a"), `"x"`: toolPage(`"y"`, "a"), `"y"`: toolPage(``, "b", "c")},
		"overlapping pages":        {``: toolPage(`"x"`, "a", "b"), `"x"`: toolPage(``, "b", "c")},
		"an empty page midway":     {``: toolPage(`"x"`, "a"), `"x"`: toolPage(`"y"`), `"y"`: toolPage(``, "b", "c")},
		"an opaque cursor":         {``: toolPage(`"a\"b \\ é"`, "a"), `"a\"b \\ é"`: toolPage(``, "b", "c")},
	}, func(t *testing.T, pages map[string]string) {
		st := play(t, mcptest.WebSocket, script{"tools/list": func(x *exchange) {
			if page, ok := pages[jsonAt(x.params, "cursor")]; ok {
				x.reply(page)
			} else {
				x.fail(runtime.CodeInvalidParams, "unknown cursor")
			}
		}})
		equal(t, "tools", listedTools(t, st.connect()), []string{"a", "b", "c"})
		st.wantCount("tools/list", len(pages))
	})
}

func listingError(t *testing.T, s *runtime.Session) error {
	t.Helper()
	for _, err := range s.Tools(guard(t)) {
		if err != nil {
			return err
		}
	}
	return nil
}

func TestListingWhoseCursorNamesAPositionOnTheServer(t *testing.T) {
	t.Parallel()
	pages := []string{toolPage(`"scroll"`, "a"), toolPage(`"scroll"`, "b"), toolPage(`"scroll"`), toolPage(``, "c")}
	st := play(t, mcptest.WebSocket, script{"tools/list": func(x *exchange) { x.reply(pages[x.n-1]) }})
	equal(t, "tools", listedTools(t, st.connect()), []string{"a", "b", "c"})
}

func TestListingThatCannotReachItsEndSaysSo(t *testing.T) {
	overCases(t, map[string]func(n int) string{
		"the cursor is ignored":   func(int) string { return toolPage(`"x"`, "a") },
		"cursors in a circle":     func(n int) string { return toolPage(fmt.Sprintf(`"%d"`, n%3), fmt.Sprint(n%3)) },
		"new cursors, old tools":  func(n int) string { return toolPage(fmt.Sprintf(`"%d"`, n), "a") },
		"empty pages without end": func(n int) string { return toolPage(fmt.Sprintf(`"%d"`, n)) },
	}, func(t *testing.T, page func(int) string) {
		st := play(t, mcptest.WebSocket, script{"tools/list": func(x *exchange) { x.reply(page(x.n)) }})
		wantIs(t, listingError(t, st.connect()), runtime.ErrIncompleteListing)
	})
}

func TestEndlessListingIsRefused(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.WebSocket, script{"tools/list": func(x *exchange) {
		var page strings.Builder
		for i := range 10000 {
			fmt.Fprintf(&page, `{"name":"%d.%d"},`, x.n, i)
		}
		x.reply(fmt.Sprintf(`{"tools":[%s{"name":"last"}],"nextCursor":"%d"}`, &page, x.n))
	}})
	wantMention(t, listingError(t, st.connect()), "100")
}

func TestListingThatFailsMidway(t *testing.T) {
	overCases(t, map[string]int{"internal error": runtime.CodeInternalError, "method not found": runtime.CodeMethodNotFound},
		func(t *testing.T, code int) {
			st := play(t, mcptest.WebSocket, script{"tools/list": func(x *exchange) {
				if x.text("cursor") == "" {
					x.reply(toolPage(`"x"`, "a"))
				} else {
					x.fail(code, "no second page")
				}
			}})
			equal(t, "code", wantAs[*runtime.RPCError](t, listingError(t, st.connect())).Code, code)
		})
}

func TestListingsIgnoreCapabilities(t *testing.T) {
	overKinds(t, allKinds, func(t *testing.T, kind mcptest.Kind) {
		session := play(t, kind, script{
			"initialize": func(x *exchange) { x.greet(handshake, `{"resources":{},"prompts":{}}`) },
			"tools/list": replying(toolPage(``, "undeclared")),
		}).connect()
		ctx := guard(t)
		equal(t, "tools", listedTools(t, session), []string{"undeclared"})
		equal(t, "templates", listed(t, session.ResourceTemplates(ctx), func(r runtime.ResourceTemplate) string { return r.Name }), nil)
		equal(t, "resources", listed(t, session.Resources(ctx), func(r runtime.Resource) string { return r.Name }), nil)
		equal(t, "prompts", listed(t, session.Prompts(ctx), func(p runtime.Prompt) string { return p.Name }), nil)
	})
}

func TestListingThatAlwaysAnnouncesAChange(t *testing.T) {
	overKinds(t, streamKinds, func(t *testing.T, kind mcptest.Kind) {
		st := play(t, kind, script{"tools/list": func(x *exchange) {
			x.send(noticeMessage("notifications/tools/list_changed", `{}`))
			x.reply(toolPage(``, "a"))
		}})
		session := st.connect()
		_, err := session.Tool(guard(t), "a")
		must(t, err)
		for range 20 {
			must(t, session.Ping(guard(t)))
		}
		st.wantCount("tools/list", 1)
	})
}

func TestWhatIsNotAListIsNotTakenForAnEmptyOne(t *testing.T) {
	t.Parallel()
	session := play(t, mcptest.StreamableJSON, script{
		"resources/read": replying(`{"contents":{"uri":"depot://a","text":"a"}}`),
		"prompts/get":    replying(`{"messages":"hello"}`),
		"tools/list":     replying(`{"tools":{"any":{}}}`),
	}).connect()
	_, err := session.ReadResource(guard(t), "depot://a")
	wantMention(t, err, `"contents" is not a list`)
	_, err = session.GetPrompt(guard(t), "any", nil)
	wantMention(t, err, `"messages" is not a list`)
	_, err = session.Tool(guard(t), "any")
	wantMention(t, err, `"tools" is not a list`)
}

func TestResourceSizeIsNeverMadeUp(t *testing.T) {
	t.Parallel()
	session := play(t, mcptest.StreamableJSON, script{
		"resources/list": replying(`{"resources":[{"size":0},{"size":1024.0},{"size":"2048"},{"size":"large"},{"size":null}]}`),
	}).connect()
	sizes := listed(t, session.Resources(guard(t)), func(r runtime.Resource) string {
		if r.Size == nil {
			return "unknown"
		}
		return fmt.Sprint(*r.Size)
	})
	equal(t, "sizes", sizes, []string{"0", "1024", "2048", "unknown", "unknown"})
}

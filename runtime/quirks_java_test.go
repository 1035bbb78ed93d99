package runtime_test

import (
	"context"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// These mocks are written from public reports of the Java SDK's behaviour, and are not the SDK itself.

func TestJavaServerThatAnswersUnknownMethodsWith500(t *testing.T) {
	t.Parallel()
	missing := responding(500, "application/json", `{"jsonRpcError":{"code":-32603,"message":"Missing handler"},"stackTrace":[]}`)
	st := play(t, mcptest.StreamableJSON, script{
		discover: missing, "resources/list": missing, "resources/templates/list": missing, "prompts/list": missing,
		"initialize": replying(greeting("2025-06-18", `{"tools":{}}`)),
		"tools/list": replying(toolPage(``, "a")),
	})
	session := connectOver(t, runtime.URL(st.url))
	wantWorking(t, session, "2025-06-18")
	catalog, err := introspect.Fetch(guard(t), session)
	must(t, err)
	equal(t, "tools", len(catalog.Tools), 1)
}

func TestDeclaredListingThatFailsStillFailsGeneration(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.StreamableJSON, script{"prompts/list": responding(500, "text/plain", "")})
	_, err := introspect.Fetch(guard(t), st.connect())
	wantMention(t, err, "prompts", "500")
}

var everyHandler = []runtime.Option{
	runtime.WithRoots(),
	runtime.WithElicitation(answerStay),
	runtime.WithSampling(func(context.Context, *runtime.SamplingRequest) (*runtime.SamplingResult, error) { return nil, nil }),
}

func TestJavaServerThatRefusesUnknownCapabilities(t *testing.T) {
	overCases(t, map[string]func(*exchange){
		"JSON-RPC": failing(runtime.CodeInternalError, `Unrecognized field "tools"`),
		"400":      responding(400, "text/plain", "Invalid message format"),
		"500":      responding(500, "text/plain", ""),
	}, func(t *testing.T, refuse func(*exchange)) {
		st := play(t, mcptest.StreamableJSON, script{"initialize": func(x *exchange) {
			if jsonAt(x.params, "capabilities", "sampling") != `{}` {
				refuse(x)
				return
			}
			equal(t, "capabilities", jsonAt(x.params, "capabilities"), `{"roots":{"listChanged":true},"sampling":{},"elicitation":{}}`)
			x.usual()
		}})
		logger, warnings := withWarnings()
		wantWorking(t, st.connect(append([]runtime.Option{logger}, everyHandler...)...), handshake)
		if warning := await(t, warnings, "a warning"); !strings.Contains(warning, "sampling with tools") {
			t.Errorf("the warning is %s", warning)
		}
	})
}

func TestOnlyLaurenIsSentItsCapability(t *testing.T) {
	overCases(t, map[string]func(*exchange){
		"an ordinary refusal": failing(runtime.CodeMethodNotFound, "no"),
		"Spring Boot's page":  responding(400, "application/json", `{"status":400,"error":"Bad Request","path":"/mcp"}`),
	}, func(t *testing.T, refuse func(*exchange)) {
		st := play(t, mcptest.StreamableJSON, script{discover: refuse, "initialize": func(x *exchange) {
			equal(t, "elicitation", jsonAt(x.params, "capabilities", "elicitation"), `{"form":{},"url":{}}`)
			x.usual()
		}})
		st.connect(everyHandler...)
	})
}

package otelmcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/baggage"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"
	"go.opentelemetry.io/otel/trace"

	"github.com/mcpgen/mcpgen/examples/books"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/otelmcp"
)

// telemetry is the real SDK, exporting to memory.
type telemetry struct {
	spans   *tracetest.InMemoryExporter
	tracers *sdktrace.TracerProvider
	reader  *sdkmetric.ManualReader
	option  runtime.Option
}

func newTelemetry(opts ...otelmcp.Option) *telemetry {
	tel := &telemetry{spans: tracetest.NewInMemoryExporter(), reader: sdkmetric.NewManualReader()}
	tel.tracers = sdktrace.NewTracerProvider(sdktrace.WithSyncer(tel.spans))
	meters := sdkmetric.NewMeterProvider(sdkmetric.WithReader(tel.reader))
	tel.option = otelmcp.Instrument(append(opts, otelmcp.WithTracerProvider(tel.tracers), otelmcp.WithMeterProvider(meters))...)
	return tel
}

func (tel *telemetry) named(t *testing.T, name string) tracetest.SpanStubs {
	t.Helper()
	found := slices.DeleteFunc(tel.spans.GetSpans(), func(s tracetest.SpanStub) bool { return s.Name != name })
	if len(found) == 0 {
		t.Fatalf("no span is named %q", name)
	}
	return found
}

func (tel *telemetry) metrics(t *testing.T) []metricdata.Metrics {
	var collected metricdata.ResourceMetrics
	if err := tel.reader.Collect(t.Context(), &collected); err != nil {
		t.Fatal(err)
	}
	return collected.ScopeMetrics[0].Metrics
}

func value(span tracetest.SpanStub, key attribute.Key) string {
	set := attribute.NewSet(span.Attributes...)
	if v, ok := set.Value(key); ok {
		return v.String()
	}
	return ""
}

func reply(text string) mcptest.ToolHandler {
	return func(context.Context, *mcptest.Request) (*runtime.ToolResult, error) {
		return runtime.TextResult(text), nil
	}
}

func TestOneTraceSpansCallerClientAndServer(t *testing.T) {
	for _, kind := range mcptest.Kinds() {
		t.Run(string(kind), func(t *testing.T) {
			tel := newTelemetry()
			tracer := tel.tracers.Tracer("test")
			server := &mcptest.Server{}
			server.AddTool(runtime.Tool{Name: "search"}, func(ctx context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
				var parent string
				err := json.Unmarshal(req.Meta["traceparent"], &parent)
				_, span := tracer.Start(propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": parent}), "server")
				defer span.End()
				return runtime.TextResult(`{"items":[]}`), err
			})
			session := server.Connect(t, kind, tel.option)

			ctx, caller := tracer.Start(t.Context(), "caller")
			if _, err := books.New(session).Search(ctx, books.SearchParams{Query: "Emma"}); err != nil {
				t.Fatal(err)
			}
			caller.End()

			client, served := tel.named(t, "tools/call search")[0], tel.named(t, "server")[0]
			if !client.Parent.Equal(caller.SpanContext()) || !served.Parent.Equal(client.SpanContext.WithRemote(true)) {
				t.Errorf("caller %v\nclient %v under %v\nserver under %v", caller.SpanContext(), client.SpanContext, client.Parent, served.Parent)
			}
			want := map[attribute.Key]string{
				"mcp.method.name": "tools/call", "gen_ai.tool.name": "search", "gen_ai.operation.name": "execute_tool",
				"mcp.protocol.version": session.ProtocolVersion(), "network.transport": "pipe", "error.type": "",
			}
			if kind != mcptest.Stdio {
				address, _ := url.Parse(server.URL(kind))
				want["network.transport"], want["server.address"], want["server.port"] = "tcp", "127.0.0.1", address.Port()
			}
			for key, want := range want {
				if got := value(client, key); got != want {
					t.Errorf("%s is %q, want %q", key, got, want)
				}
			}
			if client.SpanKind != trace.SpanKindClient || value(client, "jsonrpc.request.id") == "" {
				t.Errorf("got %+v", client)
			}
		})
	}
}

// leakyRun makes calls of every outcome, with "hunter2" wherever a secret can be.
// It returns the session's id and the "baggage" that the server got.
func leakyRun(t *testing.T, tel *telemetry) (sessionID, sentBaggage string) {
	server := &mcptest.Server{Versions: []string{"2025-11-25"}}
	server.AddTool(runtime.Tool{Name: "fine"}, func(_ context.Context, req *mcptest.Request) (*runtime.ToolResult, error) {
		sentBaggage = string(req.Meta["baggage"])
		return runtime.TextResult("result-hunter2"), nil
	})
	server.AddTool(runtime.Tool{Name: "search"}, reply(`{"items":{"hunter2":"hunter2"}}`))
	server.AddTool(runtime.Tool{Name: "fails"}, func(context.Context, *mcptest.Request) (*runtime.ToolResult, error) {
		return runtime.ErrorResult("failure-hunter2"), nil
	})
	server.AddTool(runtime.Tool{Name: "refuses"}, func(context.Context, *mcptest.Request) (*runtime.ToolResult, error) {
		return nil, &runtime.RPCError{Code: runtime.CodeInvalidParams, Message: "hunter2"}
	})
	address := server.Start(t).URL(mcptest.Streamable) + "?key=query-hunter2"
	session, err := runtime.Connect(t.Context(), runtime.StreamableHTTP(address, runtime.WithBearerToken("token-hunter2")), tel.option)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	bag, _ := baggage.Parse("user=hunter2")
	ctx := baggage.ContextWithBaggage(t.Context(), bag)
	for _, tool := range []string{"fine", "fails", "refuses"} {
		_, _ = session.CallTool(ctx, tool, map[string]string{"password": "argument-hunter2"}, runtime.WithMeta("key", "hunter2"))
	}
	if _, err := books.New(session).Search(ctx, books.SearchParams{}); !errors.As(err, new(*runtime.DecodeError)) {
		t.Errorf("got %v", err)
	}
	_, _ = session.GetPrompt(ctx, "review", map[string]string{"code": "hunter2"})
	_, _ = session.ReadResource(ctx, "postgres://admin:hunter2@db/users?token=hunter2")
	return session.ID(), sentBaggage
}

func TestFailuresMarkSpansAndSecretsStayOut(t *testing.T) {
	tel := newTelemetry()
	sessionID, sentBaggage := leakyRun(t, tel)
	for name, want := range map[string]string{
		"tools/call fine": "", "tools/call fails": "tool_error", "tools/call search": "decode_error",
		"tools/call refuses": "-32602", "prompts/get review": "-32602", "initialize": "",
	} {
		span := tel.named(t, name)[0]
		if got := value(span, "error.type"); got != want || (span.Status.Code == codes.Error) != (want != "") {
			t.Errorf("%s: error.type is %q and the status %v, want %q", name, got, span.Status, want)
		}
	}
	if got := value(tel.named(t, "tools/call refuses")[0], "rpc.response.status_code"); got != "-32602" {
		t.Errorf("got the status code %q", got)
	}
	if got := value(tel.named(t, "resources/read")[0], "mcp.resource.uri"); !strings.Contains(got, "db/users") {
		t.Errorf("got the URI %q", got)
	}

	metrics := tel.metrics(t)
	everything, err := json.Marshal([]any{tel.spans.GetSpans(), metrics, sentBaggage})
	if err != nil || strings.Contains(string(everything), "hunter2") || strings.Contains(string(everything), sessionID) {
		t.Errorf("a secret was recorded (%v):\n%s", err, everything)
	}

	counts := map[string]int{}
	for _, m := range metrics {
		for _, point := range m.Data.(metricdata.Histogram[float64]).DataPoints {
			counts[m.Name+" in "+m.Unit] += int(point.Count)
			if point.Attributes.HasValue("jsonrpc.request.id") || point.Attributes.HasValue("mcp.resource.uri") {
				t.Errorf("%s has a series for each request", m.Name)
			}
		}
	}
	if counts["mcp.client.operation.duration in s"] != len(tel.spans.GetSpans()) || counts["mcp.client.session.duration in s"] != 1 {
		t.Errorf("got %v for %d spans", counts, len(tel.spans.GetSpans()))
	}
}

func TestOptionsRecordMore(t *testing.T) {
	tel := newTelemetry(otelmcp.WithArguments(), otelmcp.WithResults(), otelmcp.WithSessionID(),
		otelmcp.WithPropagator(propagation.Baggage{}))
	sessionID, sentBaggage := leakyRun(t, tel)
	span := tel.named(t, "tools/call fine")[0]
	for got, want := range map[string]string{
		value(span, "gen_ai.tool.call.arguments"):              "argument-hunter2",
		value(span, "gen_ai.tool.call.result"):                 "result-hunter2",
		value(span, "mcp.session.id"):                          sessionID,
		tel.named(t, "tools/call fails")[0].Status.Description: "failure-hunter2",
		sentBaggage: "user=hunter2",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

func TestPagesResendsAndPollsHaveSpans(t *testing.T) {
	tel := newTelemetry()
	var refuse atomic.Bool
	server := &mcptest.Server{PageSize: 1, Versions: []string{"2025-11-25"}}
	server.Middleware = func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost && refuse.Swap(false) {
				http.NotFound(w, r) // as for a session that the server has forgotten
				return
			}
			next.ServeHTTP(w, r)
		})
	}
	server.AddTool(runtime.Tool{Name: "quick"}, reply("done"))
	server.AddTool(runtime.Tool{Name: "slow", Execution: &runtime.ToolExecution{TaskSupport: "required"}}, reply("done"))
	session := server.Connect(t, mcptest.Streamable, tel.option)

	if _, err := session.CallTool(t.Context(), "slow", nil); err != nil {
		t.Fatal(err)
	}
	if pages := tel.named(t, "tools/list"); len(pages) != 2 {
		t.Errorf("got %d pages", len(pages))
	}
	if poll := tel.named(t, "tasks/result")[0]; !poll.Parent.Equal(tel.named(t, "tools/call slow")[0].SpanContext) {
		t.Errorf("the poll is under %v", poll.Parent)
	}

	refuse.Store(true)
	if _, err := session.CallTool(t.Context(), "quick", nil); err != nil {
		t.Fatal(err)
	}
	tries := tel.named(t, "tools/call quick")
	if len(tries) != 2 || value(tries[0], "error.type") != "404" || value(tries[1], "error.type") != "" {
		t.Errorf("got %+v", tries)
	}
}

func BenchmarkCall(b *testing.B) {
	sdk := otelmcp.Instrument(
		otelmcp.WithTracerProvider(sdktrace.NewTracerProvider()),
		otelmcp.WithMeterProvider(sdkmetric.NewMeterProvider(sdkmetric.WithReader(sdkmetric.NewManualReader()))))
	for _, size := range []int{1000, 10_000} {
		for name, opts := range map[string][]runtime.Option{"off": nil, "no-provider": {otelmcp.Instrument()}, "on": {sdk}} {
			b.Run(fmt.Sprintf("%s/%dKB", name, size/1000), func(b *testing.B) {
				server := &mcptest.Server{}
				server.AddTool(runtime.Tool{Name: "read"}, reply(strings.Repeat("x", size)))
				session := server.Connect(b, mcptest.WebSocket, opts...)
				b.ReportAllocs()
				for b.Loop() {
					if _, err := session.CallTool(b.Context(), "read", nil); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

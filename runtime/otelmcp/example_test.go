package otelmcp_test

import (
	"context"
	"fmt"
	"log"

	"go.opentelemetry.io/otel"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/otelmcp"
)

func ExampleInstrument() {
	server := &mcptest.Server{}
	server.AddTool(runtime.Tool{Name: "search"}, func(context.Context, *mcptest.Request) (*runtime.ToolResult, error) {
		return runtime.TextResult("Emma"), nil
	})
	ctx, transport := context.Background(), runtime.Handler(server)

	exporter := tracetest.NewInMemoryExporter() // or any other exporter
	otel.SetTracerProvider(sdktrace.NewTracerProvider(sdktrace.WithSyncer(exporter)))

	session, err := runtime.Connect(ctx, transport, otelmcp.Instrument())
	if err != nil {
		log.Fatal(err)
	}
	defer session.Close()

	if _, err := session.CallTool(ctx, "search", nil); err != nil {
		log.Fatal(err)
	}
	for _, span := range exporter.GetSpans() {
		fmt.Println(span.Name)
	}
	// Output:
	// server/discover
	// tools/list
	// tools/call search
}

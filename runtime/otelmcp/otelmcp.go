// Package otelmcp traces and measures a session with OpenTelemetry, by its conventions for MCP.
//
// By default no argument, result, error message, session id or baggage is recorded or sent.
package otelmcp

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/metric/noop"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/mcpgen/mcpgen/runtime"
)

const scope = "github.com/mcpgen/mcpgen/runtime/otelmcp"

// Instrument returns the session option that gives each request a client span, puts that span's
// "traceparent" in the request's "_meta", and records the histograms mcp.client.operation.duration
// and mcp.client.session.duration. It uses the global providers unless opts give others.
// Any number of sessions may share the option.
func Instrument(opts ...Option) runtime.Option {
	c := config{
		tracers:    otel.GetTracerProvider(),
		meters:     otel.GetMeterProvider(),
		propagator: propagation.TraceContext{},
	}
	for _, opt := range opts {
		opt.applyTo(&c)
	}
	meter := c.meters.Meter(scope)
	in := &instruments{
		config:     c,
		tracer:     c.tracers.Tracer(scope),
		operations: histogram(meter, "mcp.client.operation.duration", "How long a request took, as the client saw it."),
		sessions:   histogram(meter, "mcp.client.session.duration", "How long a session lasted, as the client saw it."),
	}
	return runtime.WithObserver(runtime.Observer{Session: in.session, Request: in.request})
}

type instruments struct {
	config
	tracer               trace.Tracer
	operations, sessions metric.Float64Histogram
}

func histogram(meter metric.Meter, name, description string) metric.Float64Histogram {
	buckets := metric.WithExplicitBucketBoundaries(0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300)
	h, err := meter.Float64Histogram(name, metric.WithUnit("s"), metric.WithDescription(description), buckets)
	if err != nil {
		otel.Handle(err)
		return noop.Float64Histogram{}
	}
	return h
}

func (in *instruments) session(ctx context.Context) func(runtime.Peer, error) {
	start := time.Now()
	ctx = context.WithoutCancel(ctx)
	return func(peer runtime.Peer, err error) {
		attributes := append(peerAttributes(peer), errorAttributes(err)...)
		in.sessions.Record(ctx, time.Since(start).Seconds(), metric.WithAttributes(attributes...))
	}
}

func (in *instruments) request(
	ctx context.Context, req *runtime.ObservedRequest,
) (context.Context, func(runtime.Outcome)) {
	if req.Background {
		return ctx, nil // nobody waits for these, and a subscription's would last for days
	}
	name := req.Method
	if req.Name != "" {
		name += " " + req.Name
	}
	start := time.Now()
	shared := sharedAttributes(req)
	ctx, span := in.tracer.Start(ctx, name, trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(shared...))
	if span.IsRecording() {
		in.describe(span, req)
	}
	carrier := propagation.MapCarrier{}
	in.propagator.Inject(ctx, carrier)
	for key, value := range carrier {
		req.SetMeta(key, value)
	}

	return ctx, func(outcome runtime.Outcome) {
		failure := errorAttributes(outcome.Err)
		if in.operations.Enabled(ctx) {
			attributes := slices.Concat(shared, failure)
			in.operations.Record(ctx, time.Since(start).Seconds(), metric.WithAttributes(attributes...))
		}
		if span.IsRecording() {
			span.SetAttributes(failure...)
			in.conclude(span, outcome)
		}
		span.End()
	}
}

// describe adds what belongs on a span alone: in a metric, it would make a series for each request.
func (in *instruments) describe(span trace.Span, req *runtime.ObservedRequest) {
	span.SetAttributes(attribute.String("jsonrpc.request.id", strconv.FormatInt(req.ID, 10)))
	if req.URI != "" {
		span.SetAttributes(attribute.String("mcp.resource.uri", req.URI))
	}
	if in.sessionID && req.Peer.SessionID != "" {
		span.SetAttributes(attribute.String("mcp.session.id", req.Peer.SessionID))
	}
	if in.arguments && req.Method == "tools/call" {
		span.SetAttributes(attribute.String("gen_ai.tool.call.arguments", string(req.Arguments)))
	}
}

func (in *instruments) conclude(span trace.Span, outcome runtime.Outcome) {
	switch {
	case outcome.Err != nil && in.results:
		span.SetStatus(codes.Error, outcome.Err.Error())
	case outcome.Err != nil:
		// A server's message often repeats an argument, and a DecodeError quotes the result.
		span.SetStatus(codes.Error, errorType(outcome.Err))
	case outcome.Result != nil && in.results:
		result, _ := json.Marshal(outcome.Result) // it was read from JSON
		span.SetAttributes(attribute.String("gen_ai.tool.call.result", string(result)))
	}
}

// sharedAttributes are those of both a request's span and its measurement.
func sharedAttributes(req *runtime.ObservedRequest) []attribute.KeyValue {
	attributes := append(peerAttributes(req.Peer), attribute.String("mcp.method.name", req.Method))
	switch req.Method {
	case "tools/call":
		return append(attributes,
			attribute.String("gen_ai.tool.name", req.Name), attribute.String("gen_ai.operation.name", "execute_tool"))
	case "prompts/get":
		return append(attributes, attribute.String("gen_ai.prompt.name", req.Name))
	}
	return attributes
}

func peerAttributes(peer runtime.Peer) []attribute.KeyValue {
	attributes := make([]attribute.KeyValue, 0, 7) // with room for a request's own
	if peer.ProtocolVersion != "" {
		attributes = append(attributes, attribute.String("mcp.protocol.version", peer.ProtocolVersion))
	}
	if peer.Network != "" {
		attributes = append(attributes, attribute.String("network.transport", peer.Network))
	}
	if peer.Host != "" {
		attributes = append(attributes,
			attribute.String("server.address", peer.Host), attribute.Int("server.port", peer.Port))
	}
	return attributes
}

func errorAttributes(err error) []attribute.KeyValue {
	if err == nil {
		return nil
	}
	attributes := []attribute.KeyValue{attribute.String("error.type", errorType(err))}
	if refusal, ok := errors.AsType[*runtime.RPCError](err); ok {
		attributes = append(attributes, attribute.String("rpc.response.status_code", strconv.Itoa(refusal.Code)))
	}
	return attributes
}

// errorType names the kind of a failure, in one of a few words that hold nothing of the call.
func errorType(err error) string {
	if refusal, ok := errors.AsType[*runtime.RPCError](err); ok {
		return strconv.Itoa(refusal.Code)
	}
	if refusal, ok := errors.AsType[*runtime.HTTPError](err); ok {
		return strconv.Itoa(refusal.StatusCode)
	}
	switch {
	case errors.As(err, new(*runtime.ToolError)):
		return "tool_error"
	case errors.As(err, new(*runtime.DecodeError)):
		return "decode_error"
	case errors.As(err, new(*runtime.ExitError)):
		return "server_exited"
	case errors.Is(err, context.DeadlineExceeded):
		return "timeout"
	case errors.Is(err, context.Canceled):
		return "cancelled"
	}
	return "_OTHER"
}

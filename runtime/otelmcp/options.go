package otelmcp

import (
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

type config struct {
	tracers    trace.TracerProvider
	meters     metric.MeterProvider
	propagator propagation.TextMapPropagator
	// What is recorded only on request.
	arguments, results, sessionID bool
}

// An Option configures [Instrument].
type Option interface{ applyTo(*config) }

type option func(*config)

func (o option) applyTo(c *config) { o(c) }

// WithTracerProvider makes spans with provider. The default is the global one.
func WithTracerProvider(provider trace.TracerProvider) Option {
	return option(func(c *config) { c.tracers = provider })
}

// WithMeterProvider records the histograms with provider. The default is the global one.
func WithMeterProvider(provider metric.MeterProvider) Option {
	return option(func(c *config) { c.meters = provider })
}

// WithPropagator sets what goes in each request's "_meta". The default is [propagation.TraceContext]
// and not the global propagator, which may send baggage to a server that you do not run.
func WithPropagator(propagator propagation.TextMapPropagator) Option {
	return option(func(c *config) { c.propagator = propagator })
}

// WithArguments records each tool call's arguments on its span, with any secrets that they hold.
func WithArguments() Option { return option(func(c *config) { c.arguments = true }) }

// WithResults records each tool call's result and each error's message, with any secrets that they hold.
func WithResults() Option { return option(func(c *config) { c.results = true }) }

// WithSessionID records the server's id for the session. Whoever reads it can often act as the client.
func WithSessionID() Option { return option(func(c *config) { c.sessionID = true }) }

// Package transport defines how a session's messages reach a server.
//
// Package runtime has the standard transports. Implement [Transport] to add another:
// it moves bytes, and the session engine does the rest.
package transport

import (
	"context"
	"net/http"
)

// MaxMessageSize is the size, in bytes, past which an incoming message is refused.
const MaxMessageSize = 64 << 20

// A Transport is a recipe for reaching a server. A session dials it again after a crash.
type Transport interface {
	// Dial opens a connection that hands what it reads to r.
	// The context bounds the dialling, not the connection's life.
	Dial(ctx context.Context, r Receiver) (Conn, error)
}

// A Conn is one connection to a server. Its methods must be safe for concurrent use.
type Conn interface {
	// Send delivers one message, and gives up when ctx ends. An error that wraps
	// [ErrNotDelivered] or [ErrRejected] proves that the server did not act on the message.
	// After any other error it may have, and a tool call is never sent again.
	Send(ctx context.Context, m *Message) error
	// Close releases everything that the connection holds, by the deadline of ctx.
	// It is called once, also after [Receiver.Closed].
	Close(ctx context.Context) error
}

// A Receiver takes what a [Conn] reads. Its methods are safe for concurrent use and never block.
type Receiver interface {
	// Receive takes one JSON-RPC message or batch, and keeps data.
	// If data came in the response to one request, origin is that request's ID, and
	// the result tells whether data answered it. Otherwise origin is 0.
	Receive(data []byte, origin int64) (answered bool)
	// Closed reports that the connection has broken, and why.
	Closed(err error)
}

// A Message is one outgoing JSON-RPC message.
type Message struct {
	// Data is the JSON text, on one line. The Conn may keep it and append to it.
	Data []byte
	// ID is the id of a request, and 0 for a notification or a response.
	ID int64
	// Method is empty for a response.
	Method string
	// Version is the protocol revision in force, and empty before one is agreed.
	Version string
	// Stateless says that this revision has neither sessions nor resumable streams.
	Stateless bool
	// Header holds the HTTP headers that belong to this message alone.
	Header http.Header
	// Busy says that other requests are in flight, so that batching writes may pay.
	Busy bool
}

// A Profile says how a connection differs from a plain two-way stream, such as stdio.
type Profile struct {
	// HandshakeOnly says that the connection cannot carry the stateless revisions.
	HandshakeOnly bool
	// Headers says that [Message.Header] reaches the server.
	Headers bool
	// Exchanges says that each request has a response stream of its own, and that
	// [Conn.Send] returns once the request is answered.
	Exchanges bool
	// Credentials says that the connection presents credentials.
	Credentials bool
	// CredentialsVary says that they may depend on a call's context, or change at any time.
	CredentialsVary bool
	// Network is "pipe", "tcp" or the like, and Address the server's host and port. Either may be empty.
	Network, Address string
	// Unread, if set, reports whether the server has yet to read what was sent, as while a child starts.
	Unread func() bool
	// Redact, if set, masks the connection's secrets in text bound for an error or a log.
	Redact func(string) string
	// MaskCredentials, if set, is like Redact for data that is kept, and so leaves what may only be a setting.
	MaskCredentials func(string) string
	// Stderr, if set, returns the end of the server's own log, to explain its silence.
	Stderr func() string
}

// A Profiler is a [Conn] with a [Profile].
type Profiler interface {
	Profile() Profile
}

// A Pinger is a [Conn] whose framing has pings of its own. The session uses them to find a dead link.
type Pinger interface {
	// Ping sends a ping ahead of any later message, without blocking. The channel is closed when the
	// ping is answered, which need not happen once Ping has been called again.
	Ping() (answered <-chan struct{})
}

// A SessionConn is a [Conn] to a server that keeps sessions apart from connections.
type SessionConn interface {
	// SessionID returns the server's id for the session, if it has one, and whether the user gave it.
	SessionID() (id string, given bool)
	// Listen holds open the stream for messages that belong to no request, until it or ctx ends.
	// It calls opened once the server has accepted it, saying whether it goes on from the last event
	// of the stream before, and reports whether anything new arrived.
	// To replace a stream that has long been silent, the session calls Listen again before it ends the first.
	Listen(ctx context.Context, opened func(resumed bool)) (progressed bool, err error)
	// Detach makes [Conn.Close] leave the server's session open.
	Detach()
}

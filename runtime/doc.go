// Package runtime is the Model Context Protocol client that mcpgen's generated code calls.
// It also works on its own, untyped.
//
// Choose a transport ([Stdio], [StreamableHTTP], [SSE], [WebSocket], or [URL] to detect one)
// and pass it to [Connect], or to a generated package's Connect. The [Session] finds the newest
// protocol revision that the server speaks, from 2024-11-05 to 2026-07-28, and behaves alike
// in all of them.
//
// A session outlives its server: it restarts a child process, reconnects a link and renews an
// expired session. While a subscription waits, it finds a dead link by itself and never stops
// trying to replace it. It never sends a tool call twice unless the first provably did not run;
// when it cannot know, the error is [ErrOutcomeUnknown].
package runtime

package runtime_test

import (
	"context"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func TestRestrictedToolsCannotBeReached(t *testing.T) {
	t.Parallel()
	p := newPairing(t, mcptest.Streamable, handshake)
	for _, name := range []string{"drop", "wipe"} {
		p.tool(name, func(context.Context, *mcptest.Request) (string, error) { return "gone", nil })
	}
	without := func(off string) func(string) bool { return func(name string) bool { return name != off } }
	restricted := runtime.RestrictTools(runtime.RestrictTools(p.transport(), without("drop")), without("wipe"))
	session, ctx := connectOver(t, restricted), guard(t)

	must(t, session.Reconnect(ctx))
	equal(t, "tools", listedTools(t, session), []string{"hello"})
	wantIs(t, callError(t, session, "drop"), runtime.ErrToolDisabled)
	_, err := session.StartTask(ctx, "wipe", nil)
	wantIs(t, err, runtime.ErrToolDisabled)
	_, err = session.Tool(ctx, "drop")
	wantIs(t, err, runtime.ErrUnknownTool)
	equal(t, "calls sent", len(p.sent("tools/call")), 0)

	wantMention(t, connectError(t, struct{ runtime.Transport }{restricted}), "cannot be wrapped")
}

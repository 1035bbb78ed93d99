package runtime

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/mcpgen/mcpgen/runtime/internal/wire"
	"github.com/mcpgen/mcpgen/runtime/transport"
)

// A request is one JSON-RPC request, before it has an id.
type request struct {
	op     *operation
	method string
	// params and extra hold members of the parameters, without braces. Extra belongs to one round.
	params, extra []byte
	// args are a tool's or a prompt's arguments, within params.
	args wire.Value
	// subject is the name, URI or task id that a gateway may route by.
	subject string
	// meta holds the members of "_meta" that the caller and the observers add.
	meta wire.Object
	// keepsAlive marks a request that the session makes to stay connected.
	keepsAlive bool
	// hasRounds says that the caller can take a result that is not yet complete.
	hasRounds bool
	// custom says that the user named the method, so we know neither its effects nor the shape of
	// its result. That is not split, but is the member "result".
	custom bool
	// asTask asks for a task, in the design of 2025-11-25.
	asTask bool
	// mirrored are the arguments that also travel as headers.
	mirrored []mirroredArg
	// terms, if set, stand in for those that the link has yet to agree.
	terms *terms
	// onNotify takes the notifications of a subscriptions/listen.
	onNotify func(method string, params wire.Object)
}

// hasEffects reports whether running r twice could do harm.
func (r *request) hasEffects() bool { return r.method == methodCallTool || r.custom }

var errNoHeaders = errors.New("this transport has no headers for a single call; " +
	"give WithHeader to the transport, or use WithMeta")

// encode writes r for this link.
func (l *link) encode(m *transport.Message, r *request, id int64) error {
	t := r.terms
	if t == nil {
		t = l.terms()
	}
	if r.op.header != nil && !l.profile.Headers {
		return errNoHeaders
	}
	data := make([]byte, 0, 160+len(r.params)+len(r.extra)+len(t.meta))
	data = append(data, `{"jsonrpc":"2.0","id":`...)
	data = strconv.AppendInt(data, id, 10)
	data = append(data, `,"method":"`...)
	data = append(data, r.method...)
	data = append(data, `","params":{`...)
	data = append(data, r.params...)
	data = appendMembers(data, r.extra)
	if r.asTask {
		data = append(data, `,"task":{}`...)
	}
	data = l.appendMeta(data, r, t, id)
	data = append(data, "}}"...)

	*m = transport.Message{
		Data:      data,
		ID:        id,
		Method:    r.method,
		Version:   t.version,
		Stateless: t.era.isStateless(),
		Header:    t.era.header(l, *r),
	}
	return nil
}

// appendMeta adds the member "_meta", unless it would be empty.
func (l *link) appendMeta(data []byte, r *request, t *terms, id int64) []byte {
	without := len(data)
	data = appendMembers(data, []byte(`"_meta":{`))
	empty := len(data)
	data = t.era.appendMeta(data, l, t)
	if l.invitesProgress(r) {
		data = appendMembers(data, []byte(`"progressToken":`))
		data = strconv.AppendInt(data, cmp.Or(r.op.token, id), 10)
	}
	data = appendMembers(data, r.meta.AppendMembers(nil))
	if len(data) == empty {
		return data[:without]
	}
	return append(data, '}')
}

func (l *link) invitesProgress(r *request) bool {
	// A tool is always invited, since progress keeps its call from timing out.
	if r.hasEffects() || r.op.progress != nil {
		return true
	}
	return r.subject != "" && l.session.listeners.progress.any()
}

// appendMembers adds members to the object that data has begun.
func appendMembers(data, members []byte) []byte {
	if len(members) > 0 && data[len(data)-1] != '{' {
		data = append(data, ',')
	}
	return append(data, members...)
}

package runtime

import (
	"errors"
	"maps"
	"net/http"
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
	// converses says that the caller can take a result that is not yet complete.
	converses bool
	// asTask asks for a task, in the design of 2025-11-25.
	asTask bool
	// mirrored are the arguments that also travel as headers.
	mirrored []mirroredArg
	// terms, if set, stand in for those that the link has yet to agree.
	terms *terms
	// onNotify takes the notifications of a subscriptions/listen.
	onNotify func(method string, params wire.Object)
}

var errNoHeaders = errors.New("this transport has no headers for a single call; give WithHeader to the transport, or use WithMeta")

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
	data = strconv.AppendInt(append(data, `{"jsonrpc":"2.0","id":`...), id, 10)
	data = append(append(append(data, `,"method":"`...), r.method...), `","params":{`...)
	data = appendMembers(append(data, r.params...), r.extra)
	if r.asTask {
		data = append(data, `,"task":{}`...)
	}
	data = append(l.appendMeta(data, r, t, id), "}}"...)

	*m = transport.Message{Data: data, ID: id, Method: r.method, Version: t.version, Stateless: t.stateless, Header: r.op.header}
	if t.stateless && l.profile.Headers {
		m.Header = make(http.Header, 4)
		maps.Copy(m.Header, r.op.header)
		setRoutingHeaders(m.Header, r)
	}
	return nil
}

func (l *link) appendMeta(data []byte, r *request, t *terms, id int64) []byte {
	without := len(data)
	data = appendMembers(data, []byte(`"_meta":{`))
	empty := len(data)
	data = append(data, t.meta...)
	if level := l.session.listeners.logLevel(); t.stateless && level != "" {
		data = wire.AppendString(appendMembers(data, []byte(`"`+metaLogLevel+`":`)), string(level))
	}
	// A tool is always invited to report progress, since progress keeps its call from timing out.
	if r.method == methodCallTool || r.op.progress != nil || r.subject != "" && l.session.listeners.progress.any() {
		if r.op.token != 0 {
			id = r.op.token
		}
		data = strconv.AppendInt(appendMembers(data, []byte(`"progressToken":`)), id, 10)
	}
	if data = appendMembers(data, r.meta.AppendMembers(nil)); len(data) == empty {
		return data[:without]
	}
	return append(data, '}')
}

// appendMembers adds members to the object that data has begun.
func appendMembers(data, members []byte) []byte {
	if len(members) > 0 && data[len(data)-1] != '{' {
		data = append(data, ',')
	}
	return append(data, members...)
}

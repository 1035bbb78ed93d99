package mcptest

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mcpgen/mcpgen/runtime"
)

// The protocol is spelled out again here, apart from the runtime's own
// constants, so that a mistake in one is not mirrored in the other.
const (
	metaPrefix     = "io.modelcontextprotocol/"
	tasksExtension = metaPrefix + "tasks"

	codeParse             = -32700
	codeInvalidRequest    = -32600
	codeMethodNotFound    = -32601
	codeInvalidParams     = -32602
	codeInternal          = -32603
	codeResourceNotFound  = -32002
	codeHeaderMismatch    = -32020
	codeMissingCapability = -32021
	codeBadVersion        = -32022
)

type object = map[string]any

// message is any JSON-RPC message.
type message struct {
	JSONRPC string            `json:"jsonrpc"`
	ID      json.RawMessage   `json:"id,omitempty"`
	Method  string            `json:"method,omitempty"`
	Params  json.RawMessage   `json:"params,omitempty"`
	Result  json.RawMessage   `json:"result,omitempty"`
	Error   *runtime.RPCError `json:"error,omitempty"`
}

// sender delivers a message to a client. A client that has gone misses it.
type sender func(message)

func (m message) isRequest() bool { return m.Method != "" && m.ID != nil }

func (m message) encode() []byte {
	m.JSONRPC = "2.0"
	return mustJSON(m)
}

// params holds the members of every method's params that the server reads.
type params struct {
	Name            string                       `json:"name"`
	URI             string                       `json:"uri"`
	TaskID          string                       `json:"taskId"`
	Arguments       json.RawMessage              `json:"arguments"`
	Cursor          string                       `json:"cursor"`
	Level           string                       `json:"level"`
	ProtocolVersion string                       `json:"protocolVersion"`
	Capabilities    json.RawMessage              `json:"capabilities"`
	RequestID       json.RawMessage              `json:"requestId"`
	RequestState    string                       `json:"requestState"`
	InputResponses  map[string]json.RawMessage   `json:"inputResponses"`
	Task            json.RawMessage              `json:"task"`
	Ref             struct{ Name, URI string }   `json:"ref"`
	Argument        struct{ Name, Value string } `json:"argument"`
	Notifications   interests                    `json:"notifications"`
	Meta            map[string]json.RawMessage   `json:"_meta"`
}

// incoming is a client's message with its params read.
type incoming struct {
	message
	params params
	raw    []byte
}

func parse(data []byte) (*incoming, error) {
	in := &incoming{raw: data}
	if err := json.Unmarshal(data, &in.message); err != nil {
		return nil, rpcError(codeParse, "not a JSON-RPC message: %v", err)
	}
	// A scripted method may give these members other types; they then stay unset.
	_ = json.Unmarshal(in.Params, &in.params)
	return in, nil
}

// meta returns a string from the protocol's own part of _meta, or "".
func (in *incoming) meta(name string) string {
	var value string
	_ = json.Unmarshal(in.params.Meta[metaPrefix+name], &value)
	return value
}

func notification(method string, params any) message {
	if params == nil {
		return message{Method: method}
	}
	return message{Method: method, Params: mustJSON(params)}
}

func failure(id json.RawMessage, err error) message {
	return message{ID: id, Error: asRPCError(err)}
}

func asRPCError(err error) *runtime.RPCError {
	if rpc, ok := errors.AsType[*runtime.RPCError](err); ok {
		return rpc
	}
	return &runtime.RPCError{Code: codeInternal, Message: err.Error()}
}

func rpcError(code int, format string, args ...any) *runtime.RPCError {
	return &runtime.RPCError{Code: code, Message: fmt.Sprintf(format, args...)}
}

// members returns v's JSON members, and the defaults for those that it lacks.
func members(v any, defaults object) (map[string]json.RawMessage, error) {
	data, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	var all map[string]json.RawMessage
	if err := json.Unmarshal(data, &all); err != nil {
		return nil, fmt.Errorf("mcptest: a %T is not a JSON object", v)
	}
	if all == nil {
		all = map[string]json.RawMessage{}
	}
	for name, value := range defaults {
		if _, ok := all[name]; !ok {
			all[name] = mustJSON(value)
		}
	}
	return all, nil
}

// mustJSON panics on what cannot be JSON, which is a mistake in the test.
func mustJSON(v any) json.RawMessage {
	data, err := json.Marshal(v)
	if err != nil {
		panic("mcptest: " + err.Error())
	}
	return data
}

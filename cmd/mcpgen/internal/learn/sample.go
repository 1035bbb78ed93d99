package learn

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/mcpgen/mcpgen/internal/reply"
	"github.com/mcpgen/mcpgen/internal/schema"
	"github.com/mcpgen/mcpgen/runtime"
)

// A Sample is one call of a tool.
type Sample struct {
	// Reply is the decoded JSON of the result: an object or an array, or nil if it had no content.
	Reply any

	args any
	// isRows is set if the reply came as one block or line for each row.
	isRows bool
	// inText is set if an object may be the only row of such a list.
	inText bool
}

// Read returns the JSON that a generated client would find in a result. The key is that of the
// tool or its operation. An error for prose or a failure wraps a [*reply.Error].
func (o *Outputs) Read(
	key string, tool runtime.Tool, args json.RawMessage, result *runtime.ToolResult,
) (Sample, error) {
	sample := Sample{inText: result.Structured == nil}
	if len(args) > 0 {
		if err := decode(args, &sample.args); err != nil {
			return sample, err
		}
	}
	found := reply.Sample{Wrapper: wrapperOf(tool)}
	if earlier := o.tools[key].innermost(); earlier != nil {
		found.Known = sortedKeys(earlier.members)
	}
	err := result.Decode(&found)
	if err != nil && isBlank(result, err) {
		return sample, nil
	}
	if err != nil {
		return sample, err
	}
	sample.isRows = found.Rows > 0
	return sample, decode(found.JSON, &sample.Reply)
}

// ReadChanged is like [Outputs.Read], but accepts an object with none of the learned members. That
// passes for a failure elsewhere, and is just what [Outputs.Compare] looks for.
func (o *Outputs) ReadChanged(
	key string, tool runtime.Tool, args json.RawMessage, result *runtime.ToolResult,
) (Sample, error) {
	sample, err := o.Read(key, tool, args, result)
	if err != nil {
		return NewOutputs().Read(key, tool, args, result)
	}
	return sample, nil
}

// isBlank reports whether a result gave no sample because it has no content, or only null.
func isBlank(result *runtime.ToolResult, err error) bool {
	if unread, ok := errors.AsType[*reply.Error](err); ok && unread.Kind == reply.Empty {
		return true
	}
	var value any
	return result.Decode(&value) == nil && value == nil
}

// wrapperOf returns the lone member in which a tool declares that it puts its output, or "".
func wrapperOf(tool runtime.Tool) string {
	doc, err := schema.Parse(tool.OutputSchema)
	if err != nil {
		return ""
	}
	if _, isWrapped := doc.Wrapped(); isWrapped {
		return "result"
	}
	if member, isLone := doc.LoneString(); isLone {
		return member
	}
	return ""
}

// IsEmpty reports whether the reply has no members or items to learn from.
func (s Sample) IsEmpty() bool {
	members, _ := s.Reply.(object)
	items, _ := s.Reply.([]any)
	return len(members) == 0 && len(items) == 0
}

// repliesOf returns the replies of one tool, whose schema so far is root. A server that sends one
// block for each row sends a list of one as a bare object, which only its other replies give away.
func repliesOf(tool string, samples []Sample, root *node) []any {
	// rowMembers holds the members of the items of lists.
	rowMembers := map[string]bool{}
	sendsRows := false
	root = root.resolved()
	if root != nil && root.record == nil && root.innermost() != nil {
		row := root.innermost()
		for name := range row.members {
			rowMembers[name] = true
		}
		sendsRows = len(row.members) == 0 && row.extra != nil // any object may be a row that is a map
	}
	for _, sample := range samples {
		sentNoRows := sample.Reply == nil && rootUse(tool).listing
		sendsRows = sendsRows || sample.isRows || sentNoRows
		items, _ := sample.Reply.([]any)
		for name := range membersOf(appendObjects(nil, spread(items))) {
			rowMembers[name] = true
		}
	}

	var replies []any
	for _, sample := range samples {
		members, isObject := sample.Reply.(object)
		looksLikeRow := slices.ContainsFunc(sortedKeys(members), func(name string) bool { return rowMembers[name] })
		switch {
		case isObject && sample.inText && (sendsRows || looksLikeRow):
			replies = append(replies, []any{members})
		case sample.Reply != nil:
			replies = append(replies, sample.Reply)
		}
	}
	return replies
}

// asRows returns the schema so far of a tool, corrected if it took a list's only row for the whole.
func asRows(root *node, samples []Sample) *node {
	if root == nil {
		return &node{}
	}
	isObject := root.record != nil && len(root.types) == 1 && root.record.isShareable()
	if isObject && len(root.defs) == 0 && slices.ContainsFunc(samples, func(s Sample) bool { return s.isRows }) {
		return &node{types: []string{"array"}, items: root}
	}
	return root
}

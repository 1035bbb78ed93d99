package explore

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/words"
	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/internal/jsonscan"
	"github.com/mcpgen/mcpgen/internal/schema"
	"github.com/mcpgen/mcpgen/runtime"
)

// These hold folded names.
var (
	pageNames   = words.NewSet("page pagenumber pagenum pageno pageindex")
	offsetNames = words.NewSet("offset skip startat startindex")
	cursorNames = words.NewSet(`cursor after startcursor pagecursor nextcursor pagetoken nextpagetoken nexttoken
		continuationtoken paginationtoken`)
	nextNames = words.NewSet(`nextcursor endcursor nextpagetoken nexttoken continuationtoken nextpagecursor next cursor
		after`)
	moreNames = words.NewSet("hasmore hasnextpage hasnext more")
)

func isPageNumber(name string) bool { return pageNames[words.Fold(name)] }

func isOffset(name string) bool { return offsetNames[words.Fold(name)] }

// findPaging sets the Paging of the runs that seem to page.
//
// Where the schema does not say whether pages or items count from 0 or from 1, it asks for number 1,
// and then for number 0. The first is the one that gives what came without a number. If neither
// does, as when items change from call to call, it stays unknown, and generation asks the user.
func (e *Explorer) findPaging(ctx context.Context, caller runtime.Caller, runs []*run) {
	var unknown []*attempt
	for _, r := range runs {
		i := slices.IndexFunc(r.attempts, func(a *attempt) bool { return a.status == Typed })
		if i < 0 || e.FindsPaging == nil || !e.FindsPaging(r.Key) {
			continue
		}
		original := r.attempts[i]
		argument := r.guessPaging()
		startsAtZero := argument.name == "offset" || argument.name == "skip"
		if r.Paging == nil || r.Paging.Next != "" || startsAtZero {
			continue
		}
		saysFirst := argument.minimum != "" || len(argument.offered) > 0
		wasNumbered := jsonscan.Member(original.args, argument.name) != nil
		if !saysFirst && !wasNumbered && r.Tool.ReadOnly() {
			unknown = append(unknown, original)
		}
	}
	unknown = e.probeFirst(ctx, caller, unknown, 1)
	e.probeFirst(ctx, caller, unknown, 0)
}

// probeFirst repeats calls with a page number, and returns those for which it is not known to be the first.
func (e *Explorer) probeFirst(
	ctx context.Context, caller runtime.Caller, originals []*attempt, number int64,
) []*attempt {
	probes := make([]*attempt, len(originals))
	for i, original := range originals {
		var args map[string]json.RawMessage
		_ = json.Unmarshal(original.args, &args) // arguments are always an object
		args[original.run.Paging.Argument] = json.RawMessage(textOf(number))
		probes[i] = &attempt{run: original.run, proposal: proposal{args: json.RawMessage(textOf(args))}}
	}
	e.call(ctx, caller, probes)

	var unknown []*attempt
	for i, probe := range probes {
		r := probe.run
		if probe.status != Skipped {
			r.Made++
		}
		refused := probe.status < Empty
		switch {
		case refused && number == 1:
			r.Paging = nil // every count has a number 1
		case !refused && firstItem(probe, r.Paging.Items) == firstItem(originals[i], r.Paging.Items):
			r.Paging.First = new(number)
		default:
			unknown = append(unknown, originals[i])
		}
	}
	return unknown
}

// guessPaging sets r.Paging if r has a paging argument and its replies have one list. It returns that argument.
func (r *run) guessPaging() parameter {
	members := map[string]any{}
	for _, sample := range r.Samples {
		flatten(sample.Reply, "", members)
	}
	// One record with a list in it, such as an issue with its labels, is no page.
	for _, name := range []string{"id", "uuid", "key", "number", "title"} {
		if members[name] != nil {
			return parameter{}
		}
	}
	var lists []string
	paging := codegen.Pagination{Tool: r.Key}
	for _, path := range slices.Sorted(maps.Keys(members)) {
		name := words.Fold(path[strings.LastIndex(path, ".")+1:])
		switch value := members[path].(type) {
		case []any:
			if len(value) > 0 {
				lists = append(lists, path)
			}
		case bool:
			if moreNames[name] {
				paging.More = path
			}
		case string:
			// A plain "cursor" may only repeat the argument, so any other name wins.
			isBetter := paging.Next == "" || !cursorNames[name] || strings.HasPrefix(name, "next")
			if nextNames[name] && isBetter && !strings.Contains(value, "://") {
				paging.Next = path
			}
		}
	}
	if len(lists) != 1 {
		return parameter{}
	}
	paging.Items = lists[0]

	var argument parameter
	for _, p := range r.parameters {
		switch {
		case p.within != nil || p.isList:
		case paging.Next != "" && cursorNames[words.Fold(p.name)] && p.takes(schema.String):
			paging.Argument = p.name
			r.Paging = &paging
			return p
		case (isPageNumber(p.name) || isOffset(p.name)) && p.takesNumber():
			argument = p
		}
	}
	if argument.name != "" {
		paging.Argument, paging.Next = argument.name, ""
		r.Paging = &paging
	}
	return argument
}

// flatten records the values in a reply by their dotted paths, without looking into arrays.
func flatten(value any, path string, values map[string]any) {
	members, isObject := value.(map[string]any)
	if items, isArray := value.([]any); value == nil || (isArray && len(items) == 0) {
		return
	}
	if !isObject {
		values[path] = value
		return
	}
	if strings.Count(path, ".") >= maxItemDepth {
		return
	}
	for name, member := range members {
		flatten(member, strings.TrimPrefix(path+"."+name, "."), values)
	}
}

// firstItem identifies the first item of a page: by its id if it has one, since its other members may change.
func firstItem(a *attempt, path string) string {
	values := map[string]any{}
	flatten(a.sample.Reply, "", values)
	items, _ := values[path].([]any)
	if len(items) == 0 {
		return ""
	}
	if members, _ := items[0].(map[string]any); members["id"] != nil {
		return textOf(members["id"])
	}
	return textOf(items[0])
}

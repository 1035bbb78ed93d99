package main

import (
	"encoding/json"
	"fmt"
)

// A link is the way to the server: stdio, or a path of its HTTP listener.
type link string

const (
	stdio      link = ""
	streamable link = "/mcp"
	framed     link = "/framed" // Streamable HTTP whose replies are event streams
	legacySSE  link = "/sse"
	webSocket  link = "/ws"
)

func (l link) String() string {
	return map[link]string{
		stdio: "stdio", streamable: "HTTP", framed: "HTTP (SSE replies)", legacySSE: "HTTP+SSE", webSocket: "WebSocket",
	}[l]
}

// A row is one line of the table of calls.
type row struct {
	link link
	what string
	// work is a function so that one row's data is garbage during the others.
	work func() workload
	// target is the least speed-up over the faster peer. Zero means 1.
	target    float64
	maxAllocs float64
	callers   int
	// connecting times the making of a session instead of work.
	connecting bool
	// pooled gives every client the same http.Client, with its connections left open. Otherwise
	// connecting starts from none, since ours keeps none after Close and the peers do.
	pooled            bool
	idLast, stateless bool
}

func (r row) name() string { return fmt.Sprintf("%v, %s", r.link, r.what) }

func sized(work func(int) workload, n int) func() workload {
	return func() workload { return work(n) }
}

var (
	oneItem      = sized(typedItems, 1)
	hundredItems = sized(typedItems, 100)
)

// callTables are the tables of calls, in the order in which they are printed.
var callTables = []struct {
	title string
	rows  []row
}{
	{"JSON as text", textRows},
	{"Structured", structuredRows},
	{"Other work", otherRows},
}

var textRows = []row{
	{link: stdio, what: "2 issues", work: learnedIssues(2, json.Marshal), target: 2.5},
	{link: stdio, what: "30 issues", work: learnedIssues(30, json.Marshal), target: 6},
	{link: stdio, what: "30 issues, indented", work: learnedIssues(30, indented), target: 6},
	{link: stdio, what: "30 issues, from Python", work: learnedIssues(30, asPython), target: 6},
	{link: stdio, what: "1,000 issues", work: learnedIssues(1000, json.Marshal), target: 6},
	{link: stdio, what: "30 issues, Decode", work: decodedIssues(30, json.Marshal), target: 3},
	{link: stdio, what: "30 issues, indented, Decode", work: decodedIssues(30, indented), target: 3},
	{link: stdio, what: "1,000 issues, Decode", work: decodedIssues(1000, json.Marshal), target: 3},
}

var structuredRows = []row{
	{link: stdio, what: "1 item", work: oneItem, target: 2, maxAllocs: 25},
	{link: stdio, what: "1 item, 64 callers", work: oneItem, callers: 64, target: 3},
	{link: stdio, what: "100 items", work: hundredItems, target: 8},
	{link: stdio, what: "5,000 items", work: sized(typedItems, 5000), target: 10},
	{link: streamable, what: "1 item", work: oneItem, target: 2},
	{link: streamable, what: "1 item, 64 callers", work: oneItem, callers: 64, target: 3},
	{link: streamable, what: "100 items", work: hundredItems, target: 6},
	{link: streamable, what: "5,000 items", work: sized(typedItems, 5000), target: 10},
}

var otherRows = []row{
	{link: webSocket, what: "1 item", work: oneItem},
	{link: webSocket, what: "100 items", work: hundredItems},
	{link: legacySSE, what: "1 item", work: oneItem},
	{link: legacySSE, what: "100 items", work: hundredItems},
	{link: framed, what: "1 item", work: oneItem},
	{link: framed, what: "100 items", work: hundredItems},
	{link: stdio, what: "1 item, 2026-07-28", work: oneItem, stateless: true},
	{link: streamable, what: "1 item, 2026-07-28", work: oneItem, stateless: true},
	{link: stdio, what: "100 items, id last", work: hundredItems, idLast: true},
	{link: stdio, what: "1 item, untyped", work: sized(untypedItems, 1)},
	{link: stdio, what: "100 items, untyped", work: sized(untypedItems, 100)},
	{link: stdio, what: "100 items, Text()", work: sized(textItems, 100)},
	{link: stdio, what: "100 items, Decode", work: sized(decodedItems, 100)},
	{link: stdio, what: "100 unions", work: sized(unions, 100)},
	{link: stdio, what: "1 MB of items as arguments", work: sized(itemArguments, 5600)},
	{link: stdio, what: "1 MB of text as an argument", work: sized(textArgument, 1e6)},
	{link: streamable, what: "1 MB of items as arguments", work: sized(itemArguments, 5600)},
	{link: stdio, what: "10 MB image", work: sized(image, 10e6)},
	{link: streamable, what: "10 MB image", work: sized(image, 10e6)},
	{link: stdio, what: "listing 1,000 tools", work: sized(listing, 1000)},
	{link: stdio, what: "connecting", work: oneItem, connecting: true},
	{link: streamable, what: "connecting", work: oneItem, connecting: true},
	{link: streamable, what: "connecting, 2026-07-28", work: oneItem, connecting: true, stateless: true},
	{link: streamable, what: "connecting on a shared http.Client", work: oneItem, connecting: true, pooled: true},
}

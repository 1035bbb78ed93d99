package learn

import (
	"fmt"
	"strings"
	"testing"
)

func TestRecursion(t *testing.T) {
	checkShapes(t, [][3]string{
		{"tree", `[{"name":"a","type":"directory","children":[{"name":"b","type":"file"}]}]`,
			". array; .[] Node; .[].children array?; .[].children[] same as .[]; .[].name string; .[].type string"},
		{"member found only deep in a tree", `{"id":1,"name":"a","nodes":[{"id":2,"name":"b","nodes":[{"id":3,"size":1}]}]}`,
			". Node; .id integer; .name string?; .nodes array?; .nodes[] same as .; .size integer?"},
		{"linked list", `{"value":1,"next":{"value":2,"next":null}}`, ". Node; .next same as .?; .value integer"},
		{"a leaf comes first", `{"v":1,"no":{"v":2},"yes":{"v":3,"no":{"v":4,"no":{"v":5}},"yes":{"v":6}}}`,
			". Node; .no same as .?; .v integer; .yes same as .?"},
		{"through a page", `{"body":"a","replies":{"total":1,"items":[{"body":"b","replies":{"total":0,"items":[]}}]}}`,
			". Node; .body string; .replies object; .replies.items array; .replies.items[] same as .; .replies.total integer"},
		{"through a map", `{"size":1,"files":{"a.go":{"size":2,"files":{"b.go":{"size":3}}}}}`,
			". Node; .files map?; .files.* same as .; .size integer"},
		{"beside another type", `{"body":"a","replies":[{"body":"b","replies":""},null,{"body":"c","replies":[]}]}`,
			". Node; .body string; .replies array or string; .replies[] null or same as ."},
		{"an owner is not a smaller repository", `{"id":1,"name":"a","owner":{"id":2,"name":"b"}}`,
			". object; .id integer; .name string; .owner Owner; .owner.id integer; .owner.name string"},
		{"an envelope is not a tree", `{"status":1,"data":{"status":"ok","data":[]}}`,
			". object; .data object; .data.data array; .data.status string; .status integer"},
		{"two pages of different things",
			`{"total":1,"nodes":[{"id":1,"title":"a","labels":{"total":1,"nodes":[{"id":2,"color":"b"}]}}]}`,
			". object; .nodes array; .nodes[] object; .nodes[].id integer; .nodes[].labels object; " +
				".nodes[].labels.nodes array; .nodes[].labels.nodes[] Label; .nodes[].labels.nodes[].color string; " +
				".nodes[].labels.nodes[].id integer; .nodes[].labels.total integer; .nodes[].title string; .total integer"},
	})
}

// BenchmarkTree shows that a tree costs what rows of the same size do.
func BenchmarkTree(b *testing.B) {
	const leaf = `{"name":"some name","size":12}`
	for _, depth := range []int{15, 18} {
		tree := leaf
		for range depth {
			tree = `{"name":"some name","size":12,"yes":` + tree + `,"no":` + tree + `}`
		}
		rows := "[" + strings.Repeat(leaf+",", len(tree)/(len(leaf)+1)) + leaf + "]"
		for _, tc := range [][2]string{{"tree", tree}, {"rows", rows}} {
			b.Run(fmt.Sprintf("%s/%dMB", tc[0], len(tree)>>20), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					teachOne(b, NewOutputs(), tc[1])
				}
			})
		}
	}
}

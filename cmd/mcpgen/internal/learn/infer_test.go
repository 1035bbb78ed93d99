package learn

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpgen/mcpgen/runtime"
)

// read returns the samples of replies that come as text.
func read(tb testing.TB, o *Outputs, tool, args string, replies ...string) []Sample {
	tb.Helper()
	var samples []Sample
	for _, reply := range replies {
		sample, err := o.Read(tool, runtime.Tool{}, json.RawMessage(args), runtime.TextResult(reply))
		if err != nil {
			tb.Fatal(err)
		}
		samples = append(samples, sample)
	}
	return samples
}

// teach learns replies, by tool, in one run. It returns the outputs as the next run would read them.
func teach(tb testing.TB, o *Outputs, replies map[string][]string) *Outputs {
	tb.Helper()
	samples := map[string][]Sample{}
	for tool, each := range replies {
		samples[tool] = read(tb, o, tool, "", each...)
	}
	o.Learn(samples, nil)
	return parse(tb, text(tb, o))
}

func teachOne(tb testing.TB, o *Outputs, replies ...string) *Outputs {
	tb.Helper()
	return teach(tb, o, map[string][]string{"get": replies})
}

func parse(tb testing.TB, text string) *Outputs {
	tb.Helper()
	o, err := ParseOutputs([]byte(text))
	if err != nil {
		tb.Fatal(err)
	}
	return o
}

func text(tb testing.TB, o *Outputs) string {
	tb.Helper()
	data, err := o.Marshal()
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// outline puts a tool's outline on one line, with a ? for what is optional.
func outline(o *Outputs, tool string) string {
	var parts []string
	for _, line := range o.Outline(tool) {
		parts = append(parts, line.Path+" "+strings.Replace(line.Type, ", optional", "?", 1))
	}
	return strings.Join(parts, "; ")
}

// checkShapes learns each reply, and learns it again to see that nothing changes.
func checkShapes(t *testing.T, cases [][3]string) {
	t.Helper()
	for _, tc := range cases {
		name, reply, want := tc[0], tc[1], tc[2]
		t.Run(name, func(t *testing.T) {
			o := teachOne(t, NewOutputs(), reply)
			if got := outline(o, "get"); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
			first := text(t, o)
			if diff := cmp.Diff(first, text(t, teachOne(t, o, reply))); diff != "" {
				t.Errorf("the same sample changed the schema:\n%s", diff)
			}
		})
	}
}

func TestShapes(t *testing.T) {
	checkShapes(t, [][3]string{
		{"scalars", `{"id":1,"name":"a","ok":true,"size":1.5}`,
			". object; .id integer; .name string; .ok boolean; .size number"},
		{"whole price", `{"unit_price":10,"count":2}`, ". object; .count integer; .unit_price number"},
		{"integer and fraction", `[1,2.5]`, ". array; .[] number"},
		{"mixed kinds", `[1,"a",null]`, ". array; .[] integer or null or string"},
		{"nothing known yet", `{"tags":[],"owner":null,"meta":{}}`, ". object; .meta object; .owner any?; .tags array"},
		{"null member", `[{"body":null},{"body":"a"}]`, ". array; .[] object; .[].body string?"},
		{"members of all items", `[{"id":1,"name":"a"},{"id":2}]`, ". array; .[] object; .[].id integer; .[].name string?"},
		{"always within what is optional", `[{"id":1,"user":{"login":"a"}},{"id":2}]`,
			". array; .[] object; .[].id integer; .[].user User?; .[].user.login string"},
		{"dates", `[{"at":"2024-03-01T10:00:00.5+01:00","day":"2024-03-01","note":"2024-03-01T10:00:00Z"},` +
			`{"at":"2024-03-01T10:00:00Z","day":"2024-03-02","note":"soon"}]`,
			". array; .[] object; .[].at date-time; .[].day string; .[].note string"},
	})
}

func TestAnIDPastInt64StaysWhole(t *testing.T) {
	got := teachOne(t, NewOutputs(), `[1, 18446744073709551615]`).Schemas()["get"]
	if want := `{"items":{"format":"uint64","type":"integer"},"type":"array"}`; string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestRelearning(t *testing.T) {
	for _, tc := range []struct{ name, first, second, want string }{
		{"new member", `{"id":1,"size":1}`, `{"id":1,"name":"a"}`, ". object; .id integer; .name string?; .size integer?"},
		{"wider number", `{"size":1}`, `{"size":1.5}`, ". object; .size number"},
		{"no date after all", `{"at":"2024-03-01T10:00:00Z"}`, `{"at":"now"}`, ". object; .at string"},
		{"a string stays one", `{"at":"now"}`, `{"at":"2024-03-01T10:00:00Z"}`, ". object; .at string"},
		{"blanks are filled", `{"tags":[],"body":null}`, `{"tags":["a"],"body":"b"}`,
			". object; .body string?; .tags array; .tags[] string"},
		{"a map stays a map", `{"17":1}`, `{"name":2}`, ". map; .* integer"},
		{"a tree shows later", `{"name":"a","children":[]}`, `{"name":"a","children":[{"name":"b"}]}`,
			". Node; .children array?; .children[] same as .; .name string"},
		{"one row, then two", `{"id":1}`, "{\"id\":1}\n{\"id\":2}", ". array; .[] object; .[].id integer"},
		{"two rows, then one", "{\"id\":1}\n{\"id\":2}", `{"id":1}`, ". array; .[] object; .[].id integer"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			o := teachOne(t, teachOne(t, NewOutputs(), tc.first), tc.second)
			if got := outline(o, "get"); got != tc.want {
				t.Errorf("got  %s\nwant %s", got, tc.want)
			}
		})
	}
}

func TestEditsSurvive(t *testing.T) {
	const edited = `{"$defs":{"User":{"properties":{%s"login":{"type":"string"}},"type":"object"}},` +
		`"description":"mine","properties":{"any":true,"closed":{"additionalProperties":false,"type":"object"},` +
		`"loop":{"$ref":"#/properties/loop"},"owner":{"$ref":"#/$defs/User"},` +
		`"size":{"maximum":9007199254740993,"type":"number"},"state":{"enum":["open"]},"user_17":{"type":"string"}},` +
		`"required":["state"],"type":"object"}`
	o := parse(t, `{"version":2,"tools":{"get":`+fmt.Sprintf(edited, "")+`}}`)
	o = teachOne(t, o, `{"any":{"id":1},"closed":{"17":1},"loop":1,"owner":{"id":1},"size":1,"state":"x","user_17":"a"}`)
	if diff := cmp.Diff(fmt.Sprintf(edited, `"id":{"type":"integer"},`), string(o.Schemas()["get"])); diff != "" {
		t.Error(diff)
	}
}

func TestDeepRepliesGiveShallowSchemas(t *testing.T) {
	o := teachOne(t, NewOutputs(), strings.Repeat("[", 500)+strings.Repeat("]", 500))
	if depth := strings.Count(string(o.Schemas()["get"]), "items"); depth != maxDepth {
		t.Errorf("the schema is %d deep, want %d", depth, maxDepth)
	}
}

func TestALoneMessageIsProse(t *testing.T) {
	const earlier = `{"version":1,"tools":{"ping":{"type":"object","properties":{"message":{"type":"string"}}}}}`
	o := teachOne(t, parse(t, earlier), `{"message":"Fix it","sha":"a"}`)
	for _, c := range []struct {
		tool, reply string
		isProse     bool
	}{
		{"new", `{"message":"Not Found"}`, true}, {"new", `{"detail":"Not authenticated"}`, true},
		{"get", `{"message":"Not Found"}`, true}, {"ping", `{"message":"pong"}`, false},
		{"new", `{"message":{"id":1}}`, false}, {"new", `[{"message":"a"}]`, false},
	} {
		_, err := o.Read(c.tool, runtime.Tool{}, nil, runtime.TextResult(c.reply))
		if isProse := err != nil && strings.Contains(err.Error(), "only a message"); isProse != c.isProse {
			t.Errorf("%s from %s gave the error %v", c.reply, c.tool, err)
		}
	}
}

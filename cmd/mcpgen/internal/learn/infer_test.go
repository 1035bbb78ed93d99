package learn

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func infer(t *testing.T, earlier string, replies ...string) json.RawMessage {
	t.Helper()
	var schema json.RawMessage
	if earlier != "" {
		schema = json.RawMessage(earlier)
	}
	var samples []Sample
	for _, reply := range replies {
		samples = append(samples, Sample{Reply: json.RawMessage(reply)})
	}
	schema, err := Infer(schema, samples, nil)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func outline(t *testing.T, schema json.RawMessage) string {
	t.Helper()
	lines, err := Outline(schema)
	if err != nil {
		t.Fatal(err)
	}
	parts := make([]string, len(lines))
	for i, line := range lines {
		parts[i] = line.Path + " " + line.Type
	}
	return strings.Join(parts, "; ")
}

func TestShapes(t *testing.T) {
	for _, tc := range []struct{ name, reply, want string }{
		{"scalars", `{"id":1,"name":"a","ok":true,"size":1.5}`, ". object; .id integer; .name string; .ok boolean; .size number"},
		{"whole price", `{"unit_price":10,"count":2}`, ". object; .count integer; .unit_price number"},
		{"integer and fraction", `[1,2.5]`, ". array; .[] number"},
		{"mixed kinds", `[1,"a",null]`, ". array; .[] integer or null or string"},
		{"nothing known yet", `{"tags":[],"owner":null,"meta":{}}`, ". object; .meta object; .owner any; .tags array"},
		{"null member", `[{"body":null},{"body":"a"}]`, ". array; .[] object; .[].body string"},
		{"members of all items", `[{"id":1},{"name":"a"}]`, ". array; .[] object; .[].id integer; .[].name string"},
		{"styles of name", `{"htmlURL":"","HTTPStatus":"","_links":"","@type":"","sha256":"","address_line2":"","content-type":""}`,
			". object; .@type string; .HTTPStatus string; ._links string; .address_line2 string; .content-type string; .htmlURL string; .sha256 string"},
		{"a strange word among known ones", `{"id":1,"name":"a","ok":true,"flavour":"b"}`, ". object; .flavour string; .id integer; .name string; .ok boolean"},
		{"strange words in every record", `[{"id":1,"flavour":"a","vegan":true},{"id":2,"flavour":"b","vegan":true}]`,
			". array; .[] object; .[].flavour string; .[].id integer; .[].vegan boolean"},
		{"like records under ordinary words", `{"max":{"role":"a"},"page":{"role":"b"},"support":{"role":"c"}}`, ". map; .* object; .*.role string"},
		{"an ordinary word that is a value too", `{"max":{"id":1,"login":"Max"}}`, ". map; .* object; .*.id integer; .*.login string"},
		{"packages", `{"cookie":"1","debug":"1","send":"1","content-type":"1","qs":"1","depd":"1"}`, ". map; .* string"},
		{"tag that names a member", `{"type":"paragraph","paragraph":{"text":"a"}}`, ". object; .paragraph object; .paragraph.text string; .type string"},
		{"twin members", `{"author":{"name":"a"},"committer":{"name":"b"}}`,
			". object; .author object; .author.name string; .committer object; .committer.name string"},
		{"map", `{"2024-01-01":{"count":1},"2024-01-02":{"total":2}}`, ". map; .* object; .*.count integer; .*.total integer"},
		{"members beside data", `{"ok":true,"17":{"name":"a"}}`, ". object; .ok boolean; .* object; .*.name string"},
		{"tree", `[{"name":"a","type":"directory","children":[{"name":"b","type":"file"}]}]`,
			". array; .[] object; .[].children array; .[].children[] same as .[]; .[].name string; .[].type string"},
		{"member found only deep in a tree", `{"id":1,"name":"a","nodes":[{"id":2,"name":"b","nodes":[{"id":3,"size":1}]}]}`,
			". object; .id integer; .name string; .nodes array; .nodes[] same as .; .size integer"},
		{"linked list", `{"value":1,"next":{"value":2,"next":null}}`, ". object; .next same as .; .value integer"},
		{"an owner is not a smaller repository", `{"id":1,"name":"a","owner":{"id":2,"name":"b"}}`,
			". object; .id integer; .name string; .owner object; .owner.id integer; .owner.name string"},
		{"an envelope is not a tree", `{"status":1,"data":{"status":"ok","data":[]}}`,
			". object; .data object; .data.data array; .data.status string; .status integer"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			schema := infer(t, "", tc.reply)
			if diff := cmp.Diff(tc.want, outline(t, schema)); diff != "" {
				t.Error(diff)
			}
			if again := infer(t, string(schema), tc.reply); string(again) != string(schema) {
				t.Errorf("the same sample changed the schema:\n%s\n%s", schema, again)
			}
		})
	}
}

func TestKeysThatAreDataAreNotStored(t *testing.T) {
	keys := []string{
		"42", "2024-03-01", "2024-03-01T10:00:00Z", "550e8400-e29b-41d4-a716-446655440000", "deadbeefcafe",
		"U024BE7LH", "cus_NffrFeUfNV2Hib", "PROJ-123", "user_17", "user7", "someone@example.com", "192.0.2.7", "2001:db8::1",
		"example.com", "https://example.com/a", "src/main.go", "12 High Street", "+15550100", "v1.2.3",
		"octocat", "Octocat", "@octocat", "octo_cat", "octo-cat", "octoCat", "octocat_admin", "zqx", "пользователь",
	}
	for _, key := range keys {
		for _, layout := range []string{
			`{%q:1}`, `{%q:"a"}`, `{%q:null}`, `{%q:{"id":1}}`, `{%q:["a"]}`,
			`{"hubot":{"id":1},%q:{"id":2}}`,
			`{"hubot":null,"monalisa":3,%q:2}`,
			`{"ok":true,"hubot":3,"monalisa":3,%q:2}`,
			`{"total":2,"scores":{%q:1,"admin":2,"hubot":1}}`,
			`[{"votes":{%[1]q:1}},{"votes":{%[1]q:2}}]`,
			`{"count":1,%[1]q:{"login":%[1]q}}`,
			`{"max":{"id":1},"page":{"id":2},%q:{"id":3}}`,
			`{"total":1,"updated":"a","ok":true,%q:{"age":1}}`,
			`{"hubot":"a",%q:1}`,
			`[{"date":"a","hubot":1,%[1]q:2},{"date":"b","hubot":1,%[1]q:2}]`,
		} {
			reply := fmt.Sprintf(layout, key)
			if schema := infer(t, "", reply); strings.Contains(string(schema), key) || strings.Contains(string(schema), "hubot") {
				t.Errorf("%s gave %s", reply, schema)
			}
		}
	}
}

func TestOrdinaryWordsAsKeysOfAnIndex(t *testing.T) {
	for _, member := range []string{"users", "commits_by_author", "perUser"} {
		schema := infer(t, "", fmt.Sprintf(`{"ok":true,%q:{"support":1,"billing":2}}`, member))
		if strings.Contains(string(schema), "support") {
			t.Errorf("%s: %s", member, schema)
		}
	}
}

func TestArgumentsAndPublishedNames(t *testing.T) {
	sample := Sample{Args: json.RawMessage(`{"who":"Octocat"}`), Reply: json.RawMessage(`{"id":1,"name":"a","size":1,"octocat":true,"dewpoint":1}`)}
	schema, err := Infer(nil, []Sample{sample}, []string{"get_dewpoint"})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := outline(t, schema), ". object; .dewpoint integer; .id integer; .name string; .size integer; .* boolean"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestMerging(t *testing.T) {
	for _, tc := range []struct{ name, first, second, want string }{
		{"new member", `{"id":1}`, `{"name":"a"}`, ". object; .id integer; .name string"},
		{"wider number", `{"size":1}`, `{"size":1.5}`, ". object; .size number"},
		{"blanks are filled", `{"tags":[],"body":null}`, `{"tags":["a"],"body":"b"}`, ". object; .body string; .tags array; .tags[] string"},
		{"a map stays a map", `{"17":1}`, `{"name":2}`, ". map; .* integer"},
		{"a tree shows later", `{"name":"a","children":[]}`, `{"name":"a","children":[{"name":"b"}]}`,
			". object; .children array; .children[] same as .; .name string"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, outline(t, infer(t, string(infer(t, "", tc.first)), tc.second))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestEditsSurvive(t *testing.T) {
	const edited = `{"$defs":{"User":{"properties":{%s"login":{"type":"string"}},"type":"object"}},"description":"mine","properties":{` +
		`"any":true,"loop":{"$ref":"#/properties/loop"},"owner":{"$ref":"#/$defs/User"},"size":{"maximum":9007199254740993,"type":"number"},` +
		`"state":{"enum":["open"]},"zqx":{"type":"string"}},"required":["state"],"type":"object"}`
	got := infer(t, fmt.Sprintf(edited, ""), `{"any":{"id":1},"loop":1,"owner":{"id":1},"size":1,"state":"closed","zqx":"a"}`)
	if diff := cmp.Diff(fmt.Sprintf(edited, `"id":{"type":"integer"},`), string(got)); diff != "" {
		t.Error(diff)
	}
}

func TestDeepRepliesGiveShallowSchemas(t *testing.T) {
	schema := infer(t, "", strings.Repeat("[", 5000)+strings.Repeat("]", 5000))
	if depth := strings.Count(string(schema), "items"); depth != maxDepth {
		t.Errorf("the schema is %d deep, want %d", depth, maxDepth)
	}
}

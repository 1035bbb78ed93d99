package learn

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
)

func checkNotStored(t *testing.T, reply string, keys ...string) {
	t.Helper()
	stored := text(t, teachOne(t, NewOutputs(), reply))
	for _, key := range keys {
		if strings.Contains(strings.ToLower(stored), strings.ToLower(key)) {
			t.Errorf("%s gave %s", reply, outline(parse(t, stored), "get"))
		}
	}
}

func TestKeysWithTheFormOfData(t *testing.T) {
	for _, key := range []string{
		"42", "2024-03-01", "2024-03-01T10:00:00Z", "2024-W01", "550e8400-e29b-41d4-a716-446655440000", "deadbeefcafe",
		"U024BE7LH", "C024", "cus_NffrFeUfNV2Hib", "PROJ-123", "user_17", "someone@example.com", "192.0.2.7",
		"2001:db8::1", "example.com", "https://example.com/a", "src/main.go", "12 High Street", "+15550100", "v1.2.3",
	} {
		for _, layout := range []string{
			`{%q:1}`, `{%q:null}`, `{%q:{"id":1}}`, `{%q:["a"]}`, `{"ok":true,"total":1,"name":"a",%q:2}`,
			`[{"votes":{%[1]q:1}},{"votes":{%[1]q:2}}]`, `{"tree":{%[1]q:{"id":1,%[1]q:{"id":2}},"id":3}}`,
		} {
			checkNotStored(t, fmt.Sprintf(layout, key), key)
		}
	}
}

func TestKeysThatTheirSettingShowsToBeData(t *testing.T) {
	for _, reply := range []string{
		`{"owner":"octocat","grants":{"octocat":"admin","hubot":"read"}}`,
		`{"count":1,"octocat":{"login":"Octocat"}}`,
		`{"title":"octocat","ok":true,"octocat":3}`,
		`{"ok":true,"author":"octocat","octocat":3,"hubot":2}`,
		`[{"ok":true,"octocat_1":1,"hubot_2":1},{"ok":true,"octocat_1":1,"hubot_2":1}]`,
		`{"17":1,"octocat":2,"hubot":3}`,
		`[{"week":"a","octocat":3},{"week":"b","hubot":4}]`,
		`[{"week":"a","octocat":3,"mona":1},{"week":"b","hubot":4,"mona":2},{"week":"c","hubot":4,"octocat":1}]`,
		`[{"votes":{"octocat":1}},{"votes":{"hubot":2}},{"votes":{}}]`,
		`{"commits_by_author":{"octocat":1,"hubot":2}}`,
		`{"hosts":{"octocat":{"cpu":1,"disk":2},"hubot":{"cpu":1,"disk":2}}}`,
		`{"email":"octocat@example.com","votes":{"octocat":1,"hubot":2}}`,
		`{"assignee":"@octocat","votes":{"octocat":1,"hubot":2}}`,
		`{"owner":"octocat","a":1,"b":2,"c":true,"d":[],"e":"","f":{},"octocat":3}`,
		`{"hosts":{"octocat":{"cpu":1,"up":2},"hubot":{"cpu":1,"up":2}},"latency":{"octocat":1,"hubot":2}}`,
		`{"repo":["octocat","hubot","mona","lisa"],"ok":true,"a":"","octocat":1,"hubot":1,"mona":1,"lisa":1,"b":1}`,
		`{"participants":{"octocat":1,"hubot":2}}`,
		`{"contributors":{"octocat":1,"hubot":2}}`,
		`{"languages":{"Octocat":1,"Hubot":2}}`,
		`{"octocat":{"id":1,"age":2},"hubot":{"id":1,"age":2},"mona":{"id":1,"age":2},"lisa":{"id":1,"age":2}}`,
	} {
		checkNotStored(t, reply, "octocat", "hubot")
	}
}

func TestKeysThatAreMembers(t *testing.T) {
	for _, reply := range []string{
		`{"wordcount":1,"charcount":2}`,
		`{"strongBuy":3,"buy":9,"hold":1,"strongSell":0}`,
		`{"labels":[{"id":"L1","name":"bug","color":"red"}],"users":[{"handle":"a","karma":1}]}`,
		`{"temperatur":3.5,"bewölkt":true,"名前":"a"}`,
		`{"htmlURL":"","_links":"","@type":"","@odata.count":"","sha256":"","address_line2":"","content-type":""}`,
		`{"First Name":"a","Age":3}`,
		`{"reactions":{"+1":1,"-1":0,"heart":2}}`,
		`{"assignees":{"nodes":[{"login":"a"}]}}`,
		`{"repo":"website","id":1,"bio":"a","karma":2,"active":true,"badges":[],"city":"b","website":"c"}`,
		`{"type":"paragraph","paragraph":{"text":"a"}}`,
		`{"role_name":"admin","permissions":{"admin":true,"push":true,"pull":true}}`,
		`{"author":{"name":"a","email":"b"},"committer":{"name":"a","email":"b"},"tagger":{"name":"a","email":"b"}}`,
		`[{"id":1,"flavour":"a","topping":"b"},{"id":2},{"id":3,"topping":"c"}]`,
		`[{"type":"a","caption":"x"},{"type":"b","snippet":"y"}]`,
		`[{"id":1,"closed_at":"x"},{"id":2,"merged_at":"y"}]`,
		`[{"ups":1,"over_18":true},{"ups":2,"over_18":false}]`,
		`[{"head":"a","commits":[]},{"forkee":{},"branch":"b"}]`,
		`{"comet":"a","mass":"b","orbit":"c","period":"d","tilt":"e","speed":"f","q_au_1":"g","q_au_2":"h"}`,
		`[{"note":"color","color":1},{"note":"x","color":2}]`,
	} {
		if got := outline(teachOne(t, NewOutputs(), reply), "get"); strings.Contains(got, "*") {
			t.Errorf("%s gave %s", reply, got)
		}
	}
}

func TestArgumentsAndOtherToolsShowData(t *testing.T) {
	o := NewOutputs()
	tools := []runtime.Tool{{InputSchema: json.RawMessage(`{"properties":{"dew":{"description":"{\"hubot\": 1}"}}}`)}}
	o.Learn(map[string][]Sample{
		"get":   read(t, o, "get", `{"who":"Octocat","what":"dew"}`, `{"id":1,"ok":"a","octocat":true,"dew":1,"hubot":[]}`),
		"users": read(t, o, "users", "", `[{"login":"hubot"}]`),
	}, tools)
	if got, want := outline(o, "get"), ". object; .dew integer; .id integer; .ok string; .* array or boolean"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestANameThatIsAWordOfTheServerLeavesRecordsAlone(t *testing.T) {
	tools := []runtime.Tool{{Name: "admin_list_push_mirrors"}, {Name: "get_pull"}}
	for reply, want := range map[string]string{
		`{"admin":true,"push":true,"pull":true}`: ". object; .admin boolean; .pull boolean; .push boolean",
		`{"pull":1,"hubot":2}`:                   ". map; .* integer",
		`{"pull":1}`:                             ". map; .* integer",
	} {
		o := NewOutputs()
		o.Learn(map[string][]Sample{"get": read(t, o, "get", `{"owner":"pull","repo":"push"}`, reply)}, tools)
		if got := outline(o, "get"); got != want {
			t.Errorf("%s gave %s, want %s", reply, got, want)
		}
	}
}

func TestToolsThatNeedNoSchemaShowData(t *testing.T) {
	o := NewOutputs()
	users := read(t, o, "users", "", `[{"login":"hubot"}]`)
	o.Learn(map[string][]Sample{"get": read(t, o, "get", "", `{"hubot":1}`)}, nil, users...)
	if got, want := outline(o, "get"), ". map; .* integer"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestDataKeysInALargeRecordLeaveRoomForNewMembers(t *testing.T) {
	const reply = `{"a":1,"b":1,"c":1,"d":1,"e":1,"customfield_10016":3%s}`
	o := teachOne(t, NewOutputs(), fmt.Sprintf(reply, ""))
	if got := outline(o, "get"); !strings.HasSuffix(got, ".e integer; .* any") {
		t.Errorf("got %s", got)
	}
	changes := o.Compare("get", read(t, o, "get", "", fmt.Sprintf(reply, `,"customfield_10017":"a","title":"b"`)))
	if len(changes) != 1 || changes[0].Path != "output.title" || changes[0].What != "added" {
		t.Errorf("got %v", changes)
	}
}

package introspect_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpgen/mcpgen/introspect"
)

func parse(t *testing.T, text string) *introspect.Catalog {
	t.Helper()
	catalog, err := introspect.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

func marshal(t *testing.T, catalog *introspect.Catalog) string {
	t.Helper()
	data, err := catalog.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestMarshalIgnoresListingOrderAndSpelling(t *testing.T) {
	plain := parse(t, `{"tools":[{"name":"a","inputSchema":{"title":"<é>"}},{"name":"b","title":"1"},{"name":"b","title":"2"}],
		"resources":[{"uri":"x:1"},{"uri":"x:2"}],"prompts":[{"name":"p"},{"name":"q"}]}`)
	other := parse(t, "\xef\xbb\xbf"+`{"prompts":[{"name":"q"},{"name":"p"},{"name":"q"}], "resourceTemplates":null, // edited
		"resources":[{"uri":"x:2"},{"uri":"x:1"}],
		"tools":[{"title":"2","name":"b"},{"name":"b","title":"1"},{"inputSchema":{ "title" : "\u003c\u00e9>" },"name":"a"}]}`)
	slices.Reverse(other.Tools)
	want := marshal(t, plain)
	if diff := cmp.Diff(want, marshal(t, other)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(want, marshal(t, parse(t, want))); diff != "" {
		t.Errorf("after a round trip: %s", diff)
	}
}

func TestMarshalKeepsTheOrderOfProperties(t *testing.T) {
	text := marshal(t, parse(t, `{"tools":[{"name":"t","inputSchema":{"properties":{"z":{},"a":{"const":9007199254740993}}}}]}`))
	if got := strings.Join(strings.Fields(text), ""); !strings.Contains(got, `{"z":{},"a":{"const":9007199254740993}}`) {
		t.Error(text)
	}
}

func TestParseRefusesWhatIsNoCatalogue(t *testing.T) {
	for text, want := range map[string]string{
		``:                  "empty",
		`{"tools":[`:        "not valid JSON",
		`[]`:                "not a catalogue",
		`null`:              "not a catalogue",
		`{"mcpServers":{}}`: "not a catalogue",
		`{"result":{}}`:     "not a catalogue",
		`{"tools":{}}`:      "must be an array",
		`{"tools":[{}` + strings.Repeat(",{}", 100_000) + `]}`: "limit of 100000",
	} {
		if _, err := introspect.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s: got %v, want %q", text, err, want)
		}
	}
}

func TestParseLosesOnlyTheBadEntry(t *testing.T) {
	catalog := parse(t, `{"tools":[7,{"name":"good"}],"prompts":[{"name":"p","arguments":"none"}]}`)
	want := []string{
		`/tools/0 has no "name"; leaving it out`,
		`/prompts/0: "arguments" cannot be a JSON string; ignoring that member`,
	}
	if diff := cmp.Diff(want, catalog.Warnings); diff != "" || len(catalog.Tools) != 1 || len(catalog.Prompts) != 1 {
		t.Errorf("%+v\n%s", catalog, diff)
	}
}

func TestURIsLoseCredentialsAndNothingElse(t *testing.T) {
	for uri, want := range map[string]string{
		"postgres://app:p@ss@db:5432/t/schema":     "postgres://db:5432/t/schema",
		"jdbc:mysql://app:pass@db/t":               "jdbc:mysql://db/t",
		"https://t0ken@host/{path}":                "https://host/{path}",
		"https://host/a?v=1&access_token=s#top":    "https://host/a?v=1#top",
		"https://host/{id}?apiKey=s{&page}":        "https://host/{id}{?page}",
		"s3://b/k?X-Amz-Signature=s":               "s3://b/k",
		"db://t?db_password=s&x-api-key=s&jwt=s":   "db://t",
		"mail://ann@example.com/inbox":             "",
		"db://{user}:{password}@host":              "",
		"kv://get?key=colour&author=x&pageToken=1": "",
		"api://x?token={token}{&page}":             "",
		"api://x{?token,page}":                     "",
		"file:///a:b@c?":                           "",
	} {
		if want == "" {
			want = uri
		}
		quoted, _ := json.Marshal(uri)
		catalog := parse(t, strings.ReplaceAll(`{"resources":[{"uri":@,"name":@}],"resourceTemplates":[{"uriTemplate":@}]}`, "@", string(quoted)))
		got := []string{catalog.Resources[0].URI, catalog.Resources[0].Name, catalog.ResourceTemplates[0].URITemplate}
		if !slices.Equal(got, []string{want, want, want}) {
			t.Errorf("%s: got %q, want %s", uri, got, want)
		}
	}
}

func TestAnotherFilesListIsNoCatalogue(t *testing.T) {
	if catalog, err := introspect.Parse([]byte(`{"version": 1, "resources": ["hours"]}`)); err == nil {
		t.Errorf("got %+v", catalog)
	}
}

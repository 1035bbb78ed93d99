package introspect_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpgen/mcpgen/introspect"
)

func TestSavedListingsReadAsOneCatalogue(t *testing.T) {
	// A schema's own members keep their spelling, whatever they are called.
	const schema = `{"properties":{"z":{},"input_schema":{"default":null}}}`
	const tool = `{"name":"t","inputSchema":` + schema + `,"outputSchema":{"type":"object"},` +
		`"annotations":{"readOnlyHint":true},"execution":{"taskSupport":"optional"},"_meta":{"a_b":1}}`
	const python = `{"name":"t","title":null,"input_schema":` + schema + `,"output_schema":{"type":"object"},"icons":null,` +
		`"annotations":{"read_only_hint":true,"destructive_hint":null},"execution":{"task_support":"optional"},"meta":{"a_b":1}}`
	const reply = `{"jsonrpc":"2.0","id":1,"result":{"tools":[` + tool + `]}}`
	want := marshal(t, parse(t, `{"tools":[`+tool+`]}`))
	for name, text := range map[string]string{
		"bare array":   "\xef\xbb\xbf// saved\r\n[" + tool + ",]",
		"reply":        reply,
		"event stream": "event: message\r\nid: 1\r\ndata: " + reply + "\r\n\r\n",
		"python":       `{"meta":null,"next_cursor":null,"tools":[` + python + `]}`,
		"python array": `[` + python + `]`,
		"capitals":     `{"Tools":[` + strings.NewReplacer(`"name"`, `"Name"`, "inputSchema", "InputSchema").Replace(tool) + `]}`,
	} {
		catalog := parse(t, text)
		if diff := cmp.Diff(want, marshal(t, catalog)); diff != "" || catalog.Warnings != nil {
			t.Errorf("%s: %q\n%s", name, catalog.Warnings, diff)
		}
	}
	templates := parse(t, `{"resource_templates":[{"uri_template":"x://{a}","mime_type":"text/plain"}]}`).ResourceTemplates
	if len(templates) != 1 || templates[0].MIMEType != "text/plain" {
		t.Errorf("got %+v", templates)
	}
}

func TestWhatASavedListingLacksIsSaid(t *testing.T) {
	for text, want := range map[string]string{
		`{"result":{"tools":[{"name":"t"}],"nextCursor":"2"}}`:         "only one page",
		`[{"name":"t","parameters":{"properties":{"a":{}}}}]`:          `if "parameters" holds them`,
		`{"jsonrpc":"2.0","id":1,"error":{"message":"no\u001b"}}`:      `refusal, "no\x1b"`,
		`{"jsonrpc":"2.0","id":1,"result":{"serverInfo":{"name":""}}}`: "not a catalogue",
		`[{"name":"review","arguments":[]}]`:                           "not a catalogue",
	} {
		catalog, err := introspect.Parse([]byte(text))
		var said string
		if err != nil {
			said = err.Error()
		} else {
			said = strings.Join(catalog.Warnings, "\n")
		}
		if !strings.Contains(said, want) {
			t.Errorf("%s: got %q, want %q", text, said, want)
		}
	}
}

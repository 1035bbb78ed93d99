package wrapper_test

import (
	"testing"

	"github.com/mcpgen/mcpgen/internal/wrapper"
)

func TestLone(t *testing.T) {
	for _, c := range []struct{ data, name, value, quoted string }{
		{data: `{"result":[1]}`, name: "result", value: `[1]`},
		{data: ` { "r\u0065sult" : 7 } `, name: "result", value: `7`},
		{data: `{"content": " {\"a\":\"\\u00e9\"}\n"}`, name: "content", value: `" {\"a\":\"\\u00e9\"}\n"`, quoted: `{"a":"\u00e9"}`},
		{data: `{"text":"[1] and more"}`, name: "text", value: `"[1] and more"`},
		{data: `{"text":"12"}`, name: "text", value: `"12"`},
		{data: `{"items":[1]}`},
		{data: `{"result":1,"more":2}`},
		{data: `{"result":1`},
		{data: `{}`},
		{data: `["result"]`},
		{data: ``},
	} {
		m, ok := wrapper.Lone([]byte(c.data))
		if ok != (c.name != "") || m.Name != c.name || string(m.Value) != c.value || string(m.Quoted()) != c.quoted {
			t.Errorf("%s: got %q: %s holding %s, %v", c.data, m.Name, m.Value, m.Quoted(), ok)
		}
	}
}

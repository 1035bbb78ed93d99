package uritemplate_test

import (
	"testing"

	"github.com/mcpgen/mcpgen/internal/uritemplate"
)

func TestExpand(t *testing.T) {
	values := map[string][]string{"a": {"é/ x"}, "b": {"1"}, "empty": {""}, "list": {"p", "q"}, "user-id": {"7"}, "pct": {"%2F%z"}}
	for text, want := range map[string]string{
		"plain": "plain", "{a}": "%C3%A9%2F%20x", "{+a}": "%C3%A9/%20x", "{#b,none,b}": "#1,1", "x{.b,list*}": "x.1.p.q",
		"{/list}": "/p,q", "{/list*,b}": "/p/q/1", "{;b,empty}": ";b=1;empty", "{?none,empty,list}": "?empty=&list=p,q",
		"?z{&list*}": "?z&list=p&list=q", "{?none}": "", "{a:1}": "%C3%A9", "{user-id}": "7", "{pct}": "%252F%25z", "{+pct}": "%2F%25z",
	} {
		template, err := uritemplate.Parse(text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := template.Expand(values); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{"{", "{}", "{?}", "{a,}", "{a:0}", "{a b}", "{!a}", "{{a}}"} {
		if _, err := uritemplate.Parse(text); err == nil {
			t.Errorf("%s is accepted", text)
		}
	}
}

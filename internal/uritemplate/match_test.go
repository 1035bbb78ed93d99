package uritemplate_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpgen/mcpgen/internal/uritemplate"
)

func TestMatch(t *testing.T) {
	type values = map[string][]string
	for _, c := range []struct {
		template, uri string
		want          values // nil if it does not match
	}{
		{"a.b://plain", "a.b://plain", values{}},
		{"a.b://plain", "axb://plain", nil},
		{"users/{user-id}", "users/%C3%A9%2F+", nil},
		{"users/{user-id}", "users/%C3%A9%2F%2C", values{"user-id": {"é/,"}}},
		{"users/{user-id}", "users/7/posts", nil},
		{"users/{user-id}", "users/%zz", nil},
		{"{a,b}", "1,2", values{"a": {"1"}, "b": {"2"}}},
		{"{list}", "1,2", values{"list": {"1", "2"}}},
		{"file://{+path}{?rev}{#part}", "file:///a,b/c?rev=2#top", values{"path": {"/a,b/c"}, "rev": {"2"}, "part": {"top"}}},
		{"x{/parts*}{.ext}", "x/a/b.go", values{"parts": {"a", "b"}, "ext": {"go"}}},
		{"x{?page,tag*}", "x?tag=a&page=&tag=b", values{"page": {""}, "tag": {"a", "b"}}},
		{"x{?page}{&size}", "x?page=1&size=2", values{"page": {"1"}, "size": {"2"}}},
		{"x{?page}", "x", values{}},
		{"x{?page}", "x?other=1", nil},
		{"x{;a,b}", "x;a=1;b", values{"a": {"1"}, "b": {""}}},
	} {
		template, err := uritemplate.Parse(c.template)
		if err != nil {
			t.Fatal(err)
		}
		got, matched := template.Match(c.uri)
		if diff := cmp.Diff(c.want, got); diff != "" || matched != (c.want != nil) {
			t.Errorf("%s on %s: matched %v\n%s", c.template, c.uri, matched, diff)
		}
	}
}

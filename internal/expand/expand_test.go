package expand_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/mcpgen/mcpgen/internal/expand"
)

func TestExpand(t *testing.T) {
	t.Setenv("SET", "v")
	t.Setenv("EMPTY", "")
	t.Setenv("NESTED", "${SET}")
	for text, want := range map[string]string{
		"a ${SET} ${env:SET}":         "a v v",
		"${SET:-d}":                   "v",
		"${EMPTY}":                    "",
		"${EMPTY:-d}":                 "d",
		"${MCPGEN_UNSET:-http://h:1}": "http://h:1",
		"${MCPGEN_UNSET:-}":           "",
		"${NESTED}":                   "${SET}",
		"$SET pa$$word ${} ${SET":     "$SET pa$$word ${} ${SET",
	} {
		var e expand.Expander
		if got := e.Expand(text); got != want || e.Err() != nil {
			t.Errorf("%q: got %q, %v; want %q", text, got, e.Err(), want)
		}
	}
}

func TestErrNamesEveryMissingVariableOnce(t *testing.T) {
	e := expand.Expander{Lookup: func(string) (string, bool) { return "", false }}
	e.Expand("${B} ${env:A}")
	e.Expand("${B} ${C:-c}")
	missing, ok := errors.AsType[*expand.MissingEnvError](e.Err())
	if !ok || !slices.Equal(missing.Names, []string{"A", "B"}) {
		t.Errorf("got %v", e.Err())
	}
}

package project

import (
	"fmt"
	"strings"
	"testing"
)

func TestOperationsAndFirstAreRead(t *testing.T) {
	for text, want := range map[string]string{
		"operations: false":                            "[{*  f:1}]",
		"operations: true":                             "[]",
		"operations:\n  a: kind\n  b*: off\n  c: 'no'": "[{a kind f:2} {b*  f:3} {c no f:4}]",
		"operations:\n  a: true":                       "f:2: want the name of the argument",
		"operations:\n  a:":                            "f:2: want the name of the argument",
		"operations: kind":                             "f:1: want true or false",
		"paginate:\n  a:b:\n    first: one":            "f:3: want a whole number",
	} {
		config, err := parseConfig("f", []byte(text))
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(config.Generate.Selectors)
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

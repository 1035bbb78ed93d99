package codec

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestNullablesCanBeCompared(t *testing.T) {
	values := []Nullable[[]string]{{}, Null[[]string](), Some([]string{"a"}), Some([]string{"b"})}
	for i, a := range values {
		for j, b := range values {
			if same := cmp.Diff(a, b) == ""; same != (i == j) {
				t.Errorf("%v and %v: same = %v", a, b, same)
			}
		}
	}
}

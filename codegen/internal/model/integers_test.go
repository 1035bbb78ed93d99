package model

import (
	"fmt"
	"strings"
	"testing"
)

func wholeMember(t *testing.T, name, properties string) bool {
	t.Helper()
	object := parse(fmt.Appendf(nil, `{"properties": {%s}}`, properties), inputPointer).Root().Shape().Only()
	m, ok := object.Member(name)
	if !ok {
		t.Fatalf("no member %s in %s", name, properties)
	}
	return isWhole(m, object)
}

func TestNamesOfWholeNumbers(t *testing.T) {
	for names, want := range map[string]bool{
		`id userId tabID parent_id issue_number pullNumber index pageIndex row_index count totalCount page perPage
		 limit result_limit maxResults num_rows offset byte_offset size page_size batchSize line start_line lines`: true,
		`price grid valid paid discount number first_number fontSize step_size lot_size credit_limit time_limit
		 speed_limit x_offset offset_seconds timezone_offset uv_index price_index avg_count price_per_page
		 line_height baseline max maxPrice max_age num_seconds latitude timeout ratio _`: false,
	} {
		for name := range strings.FieldsSeq(names) {
			if got := wholeMember(t, name, fmt.Sprintf(`%q: {"type": "number"}`, name)); got != want {
				t.Errorf("%s is whole: %v", name, got)
			}
		}
	}
}

func TestASchemaCanShowAFraction(t *testing.T) {
	for schema, want := range map[string]bool{
		`{"type": "number", "default": 10, "minimum": 1.0}`:                 true,
		`{"anyOf": [{"type": "number"}, {"type": "null"}]}`:                 true,
		`{"anyOf": [{"type": "number", "maximum": 0.5}, {"type": "null"}]}`: false,
		`{"type": "number", "examples": [1, 2.5]}`:                          false,
		`{"type": "number", "multipleOf": 0.1}`:                             false,
		`{"type": "number", "format": "double"}`:                            false,
		`{"type": "array", "items": {"type": "number"}}`:                    false,
		`{"type": "number"}, "units": {"type": "string", "enum": ["MB"]}`:   false,
	} {
		if got := wholeMember(t, "size", `"size": `+schema); got != want {
			t.Errorf("%s is whole: %v", schema, got)
		}
	}
}

package main

import (
	"strings"
	"testing"
)

func TestAgent(t *testing.T) {
	for answer, ending := range map[string]string{
		"y\n": `<- "Deleted 1."
-> notes__add {"text":"Read Emma"}
<- "Read Emma"
Your notes: Read Emma
`,
		"": `<- "The call failed.\nthe user declined"
-> notes__add {"text":"Read Emma"}
<- "Water the plants; Read Emma"
Your notes: Water the plants; Read Emma
`,
	} {
		var out strings.Builder
		if err := run(t.Context(), "mcp.json", strings.NewReader(answer), &out); err != nil {
			t.Fatal(err)
		}
		before, after, _ := strings.Cut(out.String(), "Allow \"clear\" on \"notes\"? [y/N]\n")
		if after != ending || !strings.Contains(before, "/query: is missing") || strings.Contains(before, "Allow") {
			t.Errorf("answering %q gave:\n%s", answer, &out)
		}
	}
}

package toolset_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/toolset"
)

func picture(t testing.TB, width int) []byte {
	var data bytes.Buffer
	if err := png.Encode(&data, image.NewGray(image.Rect(0, 0, width, 1))); err != nil {
		t.Fatal(err)
	}
	return data.Bytes()
}

func resultOf(t *testing.T, text string) *runtime.ToolResult {
	t.Helper()
	result, err := toolset.As[*runtime.ToolResult](json.RawMessage(text))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// outline gives each block of an answer as its text or its media type.
func outline(answer toolset.AnthropicToolResult) []string {
	var blocks []string
	for _, block := range answer.Content {
		if block.Source != nil {
			block.Text = block.Source.MediaType
		}
		blocks = append(blocks, block.Text)
	}
	return blocks
}

func TestAnthropicGetsAFailureAsTextAlone(t *testing.T) {
	failed := runtime.ErrorResult("no such button")
	failed.Content = append(failed.Content, runtime.ImageContent(picture(t, 1), "image/png"))
	answer := toolset.AnthropicResult("1", nil, &runtime.ToolError{Tool: "click", Result: failed})
	got := outline(answer)
	if !answer.IsError || len(got) != 2 || !strings.HasPrefix(got[1], "[Left out: image/png") {
		t.Errorf("got %q, marked as an error: %v", got, answer.IsError)
	}
}

func TestEachProviderGetsEveryPartInOrder(t *testing.T) {
	dot, paper := picture(t, 1), []byte("%PDF-1.7\n\x00\xff")
	result := &runtime.ToolResult{Content: []runtime.Content{
		runtime.TextContent("one"),
		runtime.ImageContent(dot, "image/jpeg"), // mislabelled
		runtime.ResourceContent(runtime.ResourceContents{URI: "repo://a.pdf", Blob: paper}),
		runtime.AudioContent([]byte("RIFF"), "audio/wav"),
	}}
	const cannot = `; this model's API cannot carry it in a tool result.]`
	expand := strings.NewReplacer(
		"DOT", base64.StdEncoding.EncodeToString(dot), "PAPER", base64.StdEncoding.EncodeToString(paper),
		"AUDIO", "[Left out: audio/wav, 4 bytes"+cannot, "\n\t", "", "\t", "")
	for want, answer := range map[string]any{
		`{"type":"tool_result","tool_use_id":"1","content":[{"type":"text","text":"one"},
		{"type":"image","source":{"type":"base64","media_type":"image/png","data":"DOT"}},
		{"type":"text","text":"[File repo://a.pdf]"},
		{"type":"document","source":{"type":"base64","media_type":"application/pdf","data":"PAPER"}},
		{"type":"text","text":"AUDIO"}]}`: toolset.AnthropicResult("1", result, nil),

		`{"role":"tool","tool_call_id":"1","content":"one\n[Left out: image/jpeg, ` + fmt.Sprint(len(dot)) + ` bytes` + cannot +
			`\n[File repo://a.pdf]\n[Left out: binary data, 11 bytes` + cannot + `\nAUDIO"}`: toolset.OpenAIResult("1", result, nil),

		`{"type":"function_call_output","call_id":"1","output":[{"type":"input_text","text":"one"},
		{"type":"input_image","image_url":"data:image/png;base64,DOT"},{"type":"input_text","text":"[File repo://a.pdf]"},
		{"type":"input_file","filename":"document.pdf","file_data":"data:application/pdf;base64,PAPER"},
		{"type":"input_text","text":"AUDIO"}]}`: toolset.OpenAIResponsesResult("1", result, nil),

		`{"functionResponse":{"id":"1","name":"f","response":{"output":
		"one\n[Attachment 1: image/png]\n[File repo://a.pdf]\n[Attachment 2: application/pdf]\nAUDIO"},"parts":[
		{"inlineData":{"mimeType":"image/png","data":"DOT"}},
		{"inlineData":{"mimeType":"application/pdf","data":"PAPER"}}]}}`: toolset.GeminiResult("1", "f", result, nil),
	} {
		if got, err := json.Marshal(answer); err != nil || string(got) != expand.Replace(want) {
			t.Errorf("got  %s, %v\nwant %s", got, err, expand.Replace(want))
		}
	}
}

func TestBlocksAndStructuredContent(t *testing.T) {
	text := func(text, structured string) string {
		return fmt.Sprintf(`{"content":[{"type":"text","text":%q}],"structuredContent":%s}`, text, structured)
	}
	block := func(members string) string { return `{"content":[{` + members + `}]}` }
	for served, want := range map[string][]string{
		`{}`:                {"[The tool returned no content.]"},
		text(" \n", "null"): {"[The tool returned no content.]"},

		`{"structuredContent":{"id":9007199254740993}}`:          {`{"id":9007199254740993}`},
		text(`{"b": 1, "a": [2]}`, `{"a":[2],"b":1}`):            {`{"b": 1, "a": [2]}`},
		text("hello", `{"result":"hello"}`):                      {"hello"},
		text("[1]", `{"result":[1]}`):                            {"[1]"},
		text("Found one.", `{"ids":[7]}`):                        {"Found one.", `{"ids":[7]}`},
		text(`{"n":9007199254740992}`, `{"n":9007199254740993}`): {`{"n":9007199254740992}`, `{"n":9007199254740993}`},

		block(`"type":"resource","resource":{"uri":"r://a","mimeType":"text/x-go","text":"package a"}`): {
			"[File r://a (text/x-go)]\npackage a"},
		block(`"type":"resource","resource":{"uri":"r://a","blob":"aMOp"}`):           {"[File r://a]\nhé"},
		block(`"type":"resource","resource":{"uri":"r://a","blob":"!"}`):              {"[Left out: the file r://a, which cannot be read.]"},
		block(`"type":"resource_link","uri":"r://a","name":"A","description":"Big."`): {"[Link to r://a (A)] Big."},
		block(`"type":"image","data":"!"`):                                            {"[Left out: an image block whose data is not base64.]"},
		block(`"type":"hologram"`):                                                    {`[Left out: a block of the unknown type "hologram".]`},
	} {
		if got := outline(toolset.AnthropicResult("1", resultOf(t, served), nil)); !slices.Equal(got, want) {
			t.Errorf("%s:\ngot  %q\nwant %q", served, got, want)
		}
	}
}

func TestLimitsMarkWhatTheyLeaveOut(t *testing.T) {
	dot := picture(t, 1)
	result := &runtime.ToolResult{Content: []runtime.Content{
		runtime.TextContent("ab"), runtime.TextContent("cédille"), runtime.ImageContent(dot, "image/png"), runtime.TextContent("end"),
	}}
	want := []string{"ab", "c", "[Cut here: 10 more bytes of text pass the limit of 4. Ask for less at a time.]", "image/png"}
	if got := outline(toolset.AnthropicResult("1", result, nil, toolset.WithMaxText(4))); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	got := outline(toolset.AnthropicResult("1", result, nil, toolset.WithMaxMedia(len(dot)-1)))
	if len(got) != 4 || !strings.Contains(got[2], "limit on media") {
		t.Errorf("got %q", got)
	}

	huge := toolset.OpenAIResult("1", runtime.TextResult(strings.Repeat("x", toolset.DefaultMaxText+5)), nil).Content
	if !strings.HasPrefix(huge[toolset.DefaultMaxText:], "\n[Cut here: 5 more bytes") {
		t.Errorf("got %q", huge[toolset.DefaultMaxText:])
	}

	many := &runtime.ToolResult{Content: slices.Repeat([]runtime.Content{runtime.ImageContent(dot, "image/png")}, 21)}
	many.Content[0] = runtime.ImageContent(picture(t, 8001), "image/png")
	many.Content = append(many.Content, many.Content[1])
	got = outline(toolset.AnthropicResult("1", many, nil))
	if !strings.Contains(got[0], "too large") || got[20] != "image/png" || !strings.Contains(got[21], "limit on media") {
		t.Errorf("got %q", got)
	}
}

func TestErrorsReachTheModel(t *testing.T) {
	exited := &runtime.ExitError{Program: "db", Stderr: "password hunter2"}
	for _, c := range []struct {
		result *runtime.ToolResult
		err    error
		want   string
	}{
		{nil, fmt.Errorf("in a wrapper: %w", &runtime.ToolError{Result: runtime.ErrorResult("No such repo.")}), "No such repo."},
		{runtime.ErrorResult("No such repo."), nil, "No such repo."},
		{nil, errors.New("/query: is missing"), "/query: is missing"},
		{runtime.TextResult("done"), errors.New("it departs"), "The tool ran, and its result follows, but: it departs\ndone"},
		{nil, fmt.Errorf("%w: %w", runtime.ErrOutcomeUnknown, exited), "The tool may or may not have run. Do not repeat this " +
			"call blindly: first check whether it took effect, or ask the user. The cause: the server stopped"},
	} {
		if answer := toolset.AnthropicResult("1", c.result, c.err); !answer.IsError || strings.Join(outline(answer), "\n") != c.want {
			t.Errorf("Anthropic got %+v, want %q", answer, c.want)
		}
		if got := toolset.OpenAIResult("1", c.result, c.err).Content; got != "The call failed.\n"+c.want {
			t.Errorf("Chat got %q", got)
		}
		if got := toolset.OpenAIResponsesResult("1", c.result, c.err).Output; got[0].Text != "The call failed." {
			t.Errorf("Responses got %q", got)
		}
		if got := toolset.GeminiResult("1", "f", c.result, c.err).FunctionResponse.Response; got["error"] != c.want {
			t.Errorf("Gemini got %q", got)
		}
	}
}

func BenchmarkResult(b *testing.B) {
	for _, rows := range []int{100, 1000, 10000} {
		row := `{"id":9007199254740993,"title":"A title of some length","open":true}`
		list := `{"rows":[` + strings.Repeat(row+",", rows-1) + row + `]}`
		var indented bytes.Buffer
		_ = json.Indent(&indented, []byte(list), "", " ")
		for name, result := range map[string]*runtime.ToolResult{
			"same":     {Content: []runtime.Content{runtime.TextContent(list)}, Structured: []byte(list)},
			"indented": {Content: []runtime.Content{runtime.TextContent(indented.String())}, Structured: []byte(list)},
			"summary":  {Content: []runtime.Content{runtime.TextContent("Found some.")}, Structured: []byte(list)},
			"image":    {Content: []runtime.Content{runtime.ImageContent(append(picture(b, 1), list...), "image/png")}},
		} {
			b.Run(fmt.Sprintf("%s/%dKB", name, len(list)/1000), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					toolset.AnthropicResult("1", result, nil)
				}
			})
		}
	}
}

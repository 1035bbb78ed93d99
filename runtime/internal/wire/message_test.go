package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"
)

func TestSplitFindsEveryPart(t *testing.T) {
	m, err := Split([]byte(` {"result" : {"content":[ {"type":"text","text":"a\n"} ],` +
		`"structuredContent":{"id":9}}, "jsonrpc":"2.0","id":"7"} `))
	id, _ := m.ID.Int()
	if err != nil || !m.Versioned || id != 7 || string(m.Result.Get("structuredContent")) != `{"id":9}` ||
		len(m.Result.Content) != 1 || m.Result.Content[0].Get("text").Text() != "a\n" {
		t.Errorf("got %+v, %v", m, err)
	}
}

func TestBrokenReplyStillNamesItsRequest(t *testing.T) {
	deep := strings.Repeat("[", 1_000_000) + strings.Repeat("]", 1_000_000)
	for _, text := range []string{
		`{"jsonrpc":"2.0","id":4,"result":{"a":NaN}}`,
		`{"result":{"a":NaN},"jsonrpc":"2.0","id":4}`,
		`{"result":{"a":` + deep + `},"id": 4, "jsonrpc": "2.0"}`,
		`{"result":"text","id":4}`,
		`{"id":4,"result":{"content":"text"}}`,
		`{"result":{"content":[{},"text"]},"id":4,"other":0}`,
		`{"id":4,"result":{"content":[[{"type":"text"}]]}}`,
		`{"id":4,"result":{"content":[null]}}`,
		`{"id":4,"result":{}} and more`,
	} {
		m, err := Split([]byte(text))
		if id, _ := m.ID.Int(); err == nil || id != 4 || len(err.Error()) > 100 {
			t.Errorf("%.50s: got id %d and error %.100v", text, id, err)
		}
	}
}

func TestMissingContentIsNotEmptyContent(t *testing.T) {
	for result, missing := range map[string]bool{`{}`: true, `{"content":null}`: true, `{"content":[]}`: false} {
		r, err := SplitResult(Value(result))
		if err != nil || len(r.Content) != 0 || (r.Content == nil) != missing {
			t.Errorf("%s: got %#v, %v", result, r.Content, err)
		}
	}
}

func TestSmallPartsDoNotKeepALargeMessage(t *testing.T) {
	image := `{"type":"image","data":"` + strings.Repeat("A", 100_000) + `"}`
	data := []byte(`{"id":1,"result":{"content":[{"text":"caption"},` + image + `],"_meta":{"a":1},` +
		`"messages":[{"role":"user"}]}}`)
	m, _ := Split(data)
	messages, _ := m.Result.List("messages")
	meta := m.Result.Get("_meta")
	clear(data)
	got := string(m.Result.Content[0].JSON()) + string(meta) + string(messages[0].JSON())
	if got != `{"text":"caption"}{"a":1}{"role":"user"}` {
		t.Errorf("they share its memory: %q", got)
	}
	if m.Result.Content[1][1].Value[0] != 0 {
		t.Error("the large part was copied")
	}
}

func TestAListDropsNoEntry(t *testing.T) {
	r, _ := SplitResult(Value(`{"tools":[{},7,{}]}`))
	if _, err := r.List("tools"); err == nil || !strings.Contains(err.Error(), "entry 1 is not an object") {
		t.Errorf("got %v", err)
	}
}

func FuzzSplit(f *testing.F) {
	for _, seed := range []string{
		`{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"\ud83d\ude00\ud83d\"x"}],"isError":false}}`,
		`{"method":"m","params":{"a":[1,-0.5e+3,null]},"\u0069d":2}`,
		`[{"id":1,"error":{"code":1}},2]`, `{"id":1,}`, `{"id":01}`, `"\ud800\u0041"`, `"\ude00\ud83d\ude00"`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		valid := json.Valid(data)
		if (Parse(data) != nil) != valid {
			t.Fatalf("Parse disagrees with encoding/json, which says valid = %v", valid)
		}
		if isBatch := Batch(data, func(v Value) bool { return json.Valid(v) }); isBatch != (valid && Parse(data).Kind() == '[') {
			t.Fatalf("Batch says %v", isBatch)
		}
		var text string
		if valid && json.Unmarshal(data, &text) == nil && Parse(data).Text() != text {
			t.Fatalf("Text is %q, want %q", Parse(data).Text(), text)
		}
		m, err := Split(data)
		var want map[string]json.RawMessage
		isObject := json.Unmarshal(data, &want) == nil && want != nil
		if errors.Is(err, errResultKind) || errors.Is(err, errContentKind) {
			return
		}
		if (err == nil) != isObject {
			t.Fatalf("Split gave %v, and encoding/json says object = %v", err, isObject)
		}
		for key, got := range map[string]Value{"id": m.ID, "method": m.Method, "params": m.Params, "error": m.Error} {
			if isObject && !bytes.Equal(got, want[key]) {
				t.Fatalf("%s is %s, want %s", key, got, want[key])
			}
		}
	})
}

func TestPartsAreLimitedButForFreeFormValues(t *testing.T) {
	const limit = 20
	items := func(n int) string { return "[" + strings.Repeat("{},", n-1) + "{}]" }
	members := "{" + strings.Repeat(`"":0,`, limit) + `"":0}`
	for name, c := range map[string]struct {
		body    string
		refused bool
	}{
		"at the limit":       {`"result":{"content":` + items(limit-3) + `}`, false},
		"one more":           {`"result":{"content":` + items(limit-2) + `}`, true},
		"members":            {`"result":` + members, true},
		"spread over lists":  {`"result":{"messages":[{"content":` + items(limit/2) + `},{"content":` + items(limit/2) + `}]}`, true},
		"in an error":        {`"error":` + members, true},
		"in a request":       {`"params":` + members, true},
		"structured content": {`"result":{"structuredContent":` + members + `}`, false},
		"commas in text":     {`"result":{"content":[{"text":"` + strings.Repeat(",", 2*limit) + `"}]}`, false},
	} {
		if got := hasMoreParts([]byte("{"+c.body+`,"id":4}`), limit); got != c.refused {
			t.Errorf("%s: refused = %v", name, got)
		}
	}
}

func TestReadingAFreeFormValueSplitsNothing(t *testing.T) {
	v := Value(`{"a":"x",` + strings.Repeat(`"b":0,`, 10_000) + `"a":{"c":7}}`)
	allocations := testing.AllocsPerRun(1, func() {
		if string(v.At("a", "c")) != "7" || v.At("a", "c", "d") != nil {
			t.Error("it is misread")
		}
	})
	if allocations > 8 {
		t.Errorf("it took %v allocations", allocations)
	}
}

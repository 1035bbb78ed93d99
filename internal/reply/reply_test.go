package reply_test

import (
	"encoding/json"
	"errors"
	"reflect"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/internal/reply"
)

// target decodes with encoding/json, and counts an unknown member as dropped.
type target struct {
	pointer any
	origin  reply.Origin
}

func (t target) Type() reflect.Type      { return reflect.TypeOf(t.pointer).Elem() }
func (t target) Origin() reply.Origin    { return t.origin }
func (t target) Store(data []byte) error { return json.Unmarshal(data, t.pointer) }

func (t target) Fit(data []byte) reply.Fit {
	if json.Unmarshal(data, reflect.New(t.Type()).Interface()) != nil {
		return reply.Misfit
	}
	strict := json.NewDecoder(strings.NewReader(string(data)))
	strict.DisallowUnknownFields()
	if strict.Decode(reflect.New(t.Type()).Interface()) != nil {
		return reply.DropsMembers
	}
	return reply.Whole
}

type blocks []reply.Block

func (b blocks) Len() int                { return len(b) }
func (b blocks) Block(i int) reply.Block { return b[i] }

func text(s string) reply.Block     { return reply.Block{Type: "text", Text: []byte(s)} }
func resource(s string) reply.Block { return reply.Block{Type: "resource", Text: []byte(s)} }

var image = reply.Block{Type: "image"}

func content(b ...reply.Block) reply.Reply { return reply.Reply{Content: blocks(b)} }
func structured(s string) reply.Reply      { return reply.Reply{Structured: []byte(s)} }

func texts(all ...string) reply.Reply {
	var b blocks
	for _, s := range all {
		b = append(b, text(s))
	}
	return content(b...)
}

type row struct {
	ID int `json:"id"`
}

// generated is like a generated type, which decodes itself.
type generated row

func (*generated) UnmarshalJSON([]byte) error { return nil }

// renamed reads a member that its tags do not name.
type renamed row

func (r *renamed) UnmarshalJSON(data []byte) error {
	var old struct{ Key int }
	err := json.Unmarshal(data, &old)
	r.ID = old.Key
	return err
}

const one, two = `{"id":1}`, `{"id":2}`

var rows = []row{{1}, {2}}

func TestReadFindsTheValue(t *testing.T) {
	type payload struct{ Payload string }
	type verdict struct {
		Result string `json:"result"`
		Score  int    `json:"score"`
	}
	list := "[" + one + "," + two + "]"
	for name, c := range map[string]struct {
		reply reply.Reply
		want  any
	}{
		"structured":                    {structured(one), row{1}},
		"structured outranks text":      {reply.Reply{Structured: []byte(one), Content: blocks{text(two)}}, row{1}},
		"text outranks an empty object": {reply.Reply{Structured: []byte(`{}`), Content: blocks{text(two)}}, row{2}},
		"text with a byte order mark":   {texts("\ufeff " + list + "\r\n"), rows},
		"no rows":                       {texts(), []row{}},
		"one row":                       {texts(one), rows[:1]},
		"a block for each row":          {texts(one, two), rows},
		"rows after a label":            {texts("Found 2:", one, two), rows},
		"rows of numbers":               {texts("1", "2"), []int{1, 2}},
		"one row that is a list":        {texts("[1,2]"), [][]int{{1, 2}}},
		"a list of lists":               {texts("[[1],[2]]"), [][]int{{1}, {2}}},
		"lines":                         {texts(one + "\r\n\r\n" + two + "\r\n"), rows},
		"indented rows":                 {texts("{\n \"id\": 1\n}\n{\n \"id\": 2\n}"), rows},
		"a JSON string":                 {texts(strconv.Quote(list)), rows},
		"a string in a string":          {texts(strconv.Quote(`{"text":` + strconv.Quote(list) + `}`)), rows},
		"a fence":                       {texts("See [1] and {this}:\n```json\n" + list + "\n```\nThat is all."), rows},
		"a fence on one line":           {texts("```json " + list + " ```"), rows},
		"a bare fence of lines":         {texts("~~~\n" + one + "\n" + two + "\n~~~"), rows},
		"a fence of one row":            {texts("Rows\n```\n" + one + "\n```"), rows[:1]},
		"a fenced number":               {texts("It returned:\n```json\n42\n```"), 42},
		"a number in a bare fence":      {texts("```\r\n42\r\n```"), 42},
		"a number between tags":         {texts("In <d> tags.\n<d>\n42\n</d>"), 42},
		"a fenced string with a fence":  {texts("```json\n\"a ``` b\"\n```"), "a ``` b"},
		"a paragraph after the JSON":    {texts("Found 2:\r\n" + list + "\r\n\r\nUse get for more."), rows},
		"a label that quotes an error":  {texts(`Results for "TypeError: x": ` + list), rows},
		"a string for each row":         {texts(strconv.Quote(one), strconv.Quote(two)), rows},
		"strings that look like rows":   {texts(`"[1]"`, `"[2]"`), []string{"[1]", "[2]"}},
		"a string that ends in JSON":    {texts(`"See: [1]"`), []any{"See: [1]"}},
		"null for a pointer":            {texts("null"), (*row)(nil)},
		"a bare fence beside code":      {texts("```sql\nselect\n```\nRows:\n```\n" + list + "\n```"), rows},
		"a fence beside code":           {texts("```js\nrun()\n```\n```json\n" + one + "\n```"), row{1}},
		"tags that the prose mentions":  {texts("In <d-1> tags.\n<d-1>\n" + list + "\n</d-1>\nNot in <d-1>."), rows},
		"a closing tag in the data":     {texts(`<d kind="x">{"Payload":"</d>"}</d>`), payload{"</d>"}},
		"a label":                       {texts("Output: " + list), rows},
		"a sentence":                    {texts("[INFO] Found 2 rows.\n\n" + list), rows},
		"prose in another block":        {texts(list, "Use [get] if you could not find it."), rows},
		"an image beside the value":     {content(image, text(list)), rows},
		"an embedded resource":          {content(text("Downloaded."), resource(list)), rows},
		"a resource for each row":       {content(resource(one), resource(two)), rows},
		"the same JSON twice":           {content(text(one), resource(one)), row{1}},
		"JSON about another file":       {content(text(one), resource(`{"a": /* C */`)), row{1}},
		"a lone string":                 {structured(`{"content":` + strconv.Quote(list) + `}`), rows},
		"a lone result":                 {structured(`{"result":` + list + `}`), rows},
		"a lone result that is a time":  {structured(`{"result":"2026-01-01T00:00:00Z"}`), time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)},
		"a field for the lone string":   {texts(`{"Payload":"{\"id\":1}"}`), payload{one}},
		"a row with such a field":       {texts(`{"Payload":"[1]"}`), []payload{{"[1]"}}},
		"a map and a lone string":       {texts(`{"text":"{\"a\":\"b\"}"}`), map[string]any{"a": "b"}},
		"a map and a lone result":       {texts(`{"result":{"a":"b"}}`), map[string]any{"result": map[string]any{"a": "b"}}},
		"a record of something failed":  {texts(`[{"id":1},{"id":2,"error":"timeout"}]`), rows},
		"an error that is null":         {texts(`{"error":null,"errors":[],"id":1}`), row{1}},
		"counts by level":               {texts(`{"error":3,"warning":5}`), map[string]int{"error": 3, "warning": 5}},
		"a field named like a wrapper":  {texts(`{"result":"pass"}`), verdict{Result: "pass"}},
	} {
		for _, origin := range []reply.Origin{reply.Chosen, reply.Learned} {
			got := reflect.New(reflect.TypeOf(c.want))
			err := c.reply.Read(target{got.Interface(), origin})
			if err != nil || !reflect.DeepEqual(got.Elem().Interface(), c.want) {
				t.Errorf("%s, origin %d: got %#v, %v; want %#v", name, origin, got.Elem().Interface(), err, c.want)
			}
		}
	}

	var got verdict
	err := structured(`{"result":{"result":"pass","score":2}}`).Read(target{&got, reply.Learned})
	if err != nil || got != (verdict{"pass", 2}) {
		t.Errorf("a wrapper named like a field: got %v, %v", got, err)
	}
}

func unmasked(text string) string { return text }

func TestReadRefuses(t *testing.T) {
	for name, c := range map[string]struct {
		reply   reply.Reply
		into    any
		kind    reply.Kind
		mention string
	}{
		"prose":                         {texts("Project 7 was not found"), new(row), reply.Prose, "Project 7"},
		"prose for a list":              {texts("Nothing [sic] here"), new([]row), reply.Prose, "Nothing"},
		"prose in a string":             {texts(`"No such project"`), new([]row), reply.Prose, "No such"},
		"prose in a wrapper":            {structured(`{"result":"No such project"}`), new([]row), reply.Prose, "No such"},
		"prose and an empty object":     {reply.Reply{Structured: []byte(`{}`), Content: blocks{text("Denied")}}, new(row), reply.Prose, "Denied"},
		"a document that has JSON":      {content(resource("Example:\n" + one)), new(row), reply.Prose, "not JSON"},
		"no content":                    {reply.Reply{}, new([]row), reply.Empty, "neither"},
		"no rows for one value":         {texts(), new(row), reply.Empty, "no content"},
		"an empty text":                 {texts(" "), new([]row), reply.Empty, "empty text"},
		"only an image":                 {content(image), new([]row), reply.Empty, `"image"`},
		"NaN":                           {texts(`{"id":NaN}`), new(row), reply.Unreadable, "no NaN"},
		"NaN in a list":                 {texts(`[NaN]`), new([]float64), reply.Unreadable, "no NaN"},
		"NaN in a row":                  {texts(one, `{"id":NaN}`), new([]row), reply.Unreadable, "block 2 of 2"},
		"NaN on a line":                 {texts(one + "\n" + `{"id":NaN}`), new([]row), reply.Unreadable, "no NaN"},
		"NaN in a wrapper":              {structured(`{"result":"{\"id\":NaN}"}`), new(row), reply.Unreadable, "no NaN"},
		"NaN in a resource":             {content(resource(`{"id":NaN}`)), new(row), reply.Unreadable, "no NaN"},
		"Python's own spelling":         {texts(`[{'id': 1}]`), new([]row), reply.Unreadable, "invalid JSON"},
		"a list cut short":              {texts("[\n" + one + ",\n" + two + "\n"), new([]row), reply.Unreadable, "unexpected end"},
		"a note that it was cut":        {texts("[" + one + "]\n(9 more)"), new([]row), reply.Unreadable, "9 more"},
		"rows left out after a fence":   {texts("```\n[" + one + "]\n```\n98 more rows not shown"), new([]row), reply.Unreadable, "98 more"},
		"a block that says it was cut":  {texts("["+one+"]", "[Output truncated]"), new([]row), reply.Unreadable, "Output truncated"},
		"a paragraph after rows":        {texts(one + "\n\nrow 2 is locked"), new([]row), reply.Unreadable, "is locked"},
		"a piece in the next paragraph": {texts(one + "\n\n" + `id":2}`), new(any), reply.Unreadable, "piece of JSON"},
		"a second fence, damaged":       {texts("```json\n" + one + "\n```\n```json\nid\":2}\n```"), new([]row), reply.Unreadable, "two places"},
		"an earlier tag, damaged":       {texts("<r>lost</r>\n<r>" + two + "</r>"), new([]row), reply.Unreadable, "two places"},
		"NaN in a fence":                {texts("```json\nNaN\n```"), new(float64), reply.Unreadable, "no NaN"},
		"a number in a sentence":        {texts("It has <b>3</b> rows"), new(int), reply.Prose, "rows"},
		"an error after a fence":        {texts("```json\n[]\n```\nError: timeout"), new([]row), reply.Failure, "timeout"},
		"a refusal before a list":       {texts("Permission denied: []"), new([]row), reply.Failure, "denied"},
		"no success, at length":         {texts(`{"id":0,"ok":false,"why":"` + strings.Repeat("x", 999) + `"}`), new(row), reply.Failure, "ok"},
		"no success as a later item":    {texts(`[{"id":1},{"ok":false}]`), new([]row), reply.Failure, "ok"},
		"members in another case":       {texts(`{"ID":1}`), new(generated), reply.Failure, "none of the expected"},
		"a note after a blank line":     {texts("[" + one + "]\n\n... 9 more"), new([]row), reply.Unreadable, "9 more"},
		"a second bare fence":           {texts("```\n" + one + "\n```\n```\nlost\n```"), new([]row), reply.Unreadable, "two places"},
		"a fence cut short":             {texts("```json\n" + one + "\n"), new([]row), reply.Unreadable, "not closed"},
		"prose among rows":              {texts(one, "row 2 is locked", two), new([]row), reply.Unreadable, "is locked"},
		"prose beside one row":          {texts("row 1 is locked", two), new([]row), reply.Unreadable, "is locked"},
		"prose on the first line":       {texts("row 1 is locked\n" + two), new([]row), reply.Unreadable, "is locked"},
		"an image among rows":           {content(text(one), image, text(two)), new([]row), reply.Unreadable, `"image"`},
		"a number that is not JSON":     {texts("10115", "01067"), new([]any), reply.Unreadable, "01067"},
		"a piece of a row":              {texts(`"id":1}`, two), new(any), reply.Unreadable, "piece of JSON"},
		"two values for one":            {texts(one, two), new(row), reply.Unreadable, "2 JSON values"},
		"two fences":                    {texts("```\n" + one + "\n```\n```\n" + two + "\n```"), new([]row), reply.Unreadable, "two places"},
		"two labels":                    {texts("A: " + one + "\nB: " + two), new([]row), reply.Unreadable, "two places"},
		"a fence in each block":         {texts("A\n```\n"+one+"\n```", "B\n```\n"+two+"\n```"), new([]row), reply.Unreadable, "two places"},
		"text and resource differ":      {content(text(one), resource(two)), new([]row), reply.Unreadable, "different JSON"},
		"an error":                      {texts(`{"error":"rate limit"}`), new(row), reply.Failure, "rate limit"},
		"an error beside members":       {texts(`{"id":0,"errors":[{"code":4}]}`), new(row), reply.Failure, `"code":4`},
		"an error that holds JSON":      {texts(`{"error":"{\"id\":4}"}`), new(row), reply.Failure, "error"},
		"an error in a wrapper":         {structured(`{"result":"{\"error\":\"gone\"}"}`), new(row), reply.Failure, "gone"},
		"an error for a list":           {texts(`{"error":"gone"}`), new([]row), reply.Failure, "gone"},
		"an error as the only item":     {texts(`[{"error":"gone"}]`), new([]row), reply.Failure, "gone"},
		"an error as a later item":      {texts(`[{"id":1},{"error":"gone"}]`), new([]row), reply.Failure, "gone"},
		"an error as a later row":       {texts(one, `{"error":"gone"}`), new([]row), reply.Failure, "gone"},
		"an error for a map":            {texts(`{"error":"gone"}`), new(map[string]string), reply.Failure, "gone"},
		"no success":                    {texts(`{"success":false,"id":0}`), new(row), reply.Failure, "success"},
		"none of the members":           {texts(`{"detail":"no such project"}`), new(row), reply.Failure, "no such project"},
		"no members at all":             {texts(`{}`), new(row), reply.Failure, "none of the expected"},
		"an envelope taken as a row":    {texts(`{"items":[{"id":1}]}`), new([]row), reply.Failure, "none of the expected"},
		"details after a label":         {texts(`Request failed with 404: {"id":0}`), new(row), reply.Failure, "404"},
		"details in the next block":     {texts("Error: locked", "[]"), new([]row), reply.Failure, "locked"},
	} {
		err := c.reply.Read(target{c.into, reply.Learned})
		refusal, ok := errors.AsType[*reply.Error](err)
		if !ok {
			t.Errorf("%s: got %v, and the value %v", name, err, reflect.ValueOf(c.into).Elem())
		} else if said := refusal.Quoting(unmasked); refusal.Kind != c.kind || !strings.Contains(said, c.mention) {
			t.Errorf("%s: got kind %d, %s", name, refusal.Kind, said)
		}
	}
}

func TestOnlyALearnedTypeDescribesTheWholeReply(t *testing.T) {
	for reading, fails := range map[string]map[reply.Origin]bool{
		`{"id":1,"error":"timeout"}`: {reply.Learned: true},
		`{}`:                         {reply.Learned: true},
		`{"other":1}`:                {reply.Learned: true, reply.Chosen: true},
		`null`:                       {reply.Learned: true, reply.Chosen: true},
		`{"error":"timeout"}`:        {reply.Learned: true, reply.Chosen: true},
	} {
		for _, origin := range []reply.Origin{reply.Chosen, reply.Declared, reply.Learned} {
			if err := texts(reading).Read(target{new(row), origin}); (err != nil) != fails[origin] {
				t.Errorf("%s, origin %d: got %v", reading, origin, err)
			}
		}
	}
	failed := texts("Error:", `{"error":"timeout"}`)
	failed.Failed = true
	if err := failed.Read(target{new(row), reply.Chosen}); err != nil {
		t.Errorf("the details of a known failure: %v", err)
	}
}

func TestAChosenTypeIsNotLeftEmptyInSilence(t *testing.T) {
	for name, c := range map[string]struct {
		reply reply.Reply
		into  any
		fails bool
	}{
		"an envelope":               {texts(`{"data":` + one + `,"n":1}`), new(row), true},
		"other items":               {texts(`[{"key":1},{"key":2}]`), new([]row), true},
		"a note among rows":         {texts(one, `{"nextCursor":"x"}`), new([]row), true},
		"an error for a string":     {texts(`{"error":"gone"}`), new(string), true},
		"an error for maps":         {texts(`{"error":"gone","code":4}`), new([]map[string]any), true},
		"a message for maps":        {texts(`{"result":"No such table"}`), new([]map[string]any), true},
		"null for a number":         {texts(`null`), new(int), true},
		"an error for one map":      {texts(`{"error":"gone"}`), new(map[string]any), false},
		"a type with its own rules": {texts(`{"key":1}`, `{"key":2}`), new([]renamed), false},
		"nothing by those rules":    {texts(`{"other":1}`), new(renamed), true},
		"optional members":          {texts(one), new(struct{ Cursor *string }), false},
		"a sparse item":             {texts(`[{"key":1},` + one + `]`), new([]row), false},
		"a row with an error":       {texts(`{"id":1,"error":"x"}`), new([]row), false},
		"members in either case":    {texts(`{"ID":1}`), new(row), false},
	} {
		if err := c.reply.Read(target{c.into, reply.Chosen}); (err != nil) != c.fails {
			t.Errorf("%s: got %v, and the value %v", name, err, reflect.ValueOf(c.into).Elem())
		}
	}
}

func TestSample(t *testing.T) {
	for name, c := range map[string]struct {
		reply  reply.Reply
		sample reply.Sample
		json   string
		rows   int
	}{
		"one row":             {reply: texts(one), json: one},
		"rows":                {reply: texts(one, two), json: "[" + one + "," + two + "]", rows: 2},
		"a lone result":       {reply: structured(`{"result":[1]}`), json: `[1]`},
		"a known result":      {reply: structured(`{"result":[1]}`), sample: reply.Sample{Known: []string{"result"}}, json: `{"result":[1]}`},
		"a lone string":       {reply: texts(`{"login":"a"}`), json: `{"login":"a"}`},
		"a known error field": {reply: texts(`{"id":1,"error":"x"}`), sample: reply.Sample{Known: []string{"error"}}, json: `{"id":1,"error":"x"}`},
	} {
		if err := c.sample.Read(c.reply); err != nil || string(c.sample.JSON) != c.json || c.sample.Rows != c.rows {
			t.Errorf("%s: got %s in %d rows, %v", name, c.sample.JSON, c.sample.Rows, err)
		}
	}
	for kind, replies := range map[reply.Kind][]reply.Reply{
		reply.Empty:      {texts(), content(image), texts("null"), structured(`{"result":null}`)},
		reply.Prose:      {texts("42"), texts(`"hi"`), structured(`{"result":"hi"}`), structured(`{"out":"hi"}`)},
		reply.Failure:    {texts(`{"error":"x"}`), texts(`[{"error":"x"}]`), texts(`{"ok":false}`), texts(`{"status":"error"}`), texts(`{"detail":"x","n":1}`)},
		reply.Unreadable: {texts(`{"id":NaN}`), texts(one, "lost", two)},
	} {
		for i, r := range replies {
			sample := reply.Sample{Wrapper: "out", Known: []string{"id"}}
			if refusal, ok := errors.AsType[*reply.Error](sample.Read(r)); !ok || refusal.Kind != kind {
				t.Errorf("reply %d of kind %d: got %v, %s", i, kind, refusal, sample.JSON)
			}
		}
	}
}

func TestTheServersWordsStayOutUntilMasked(t *testing.T) {
	err := texts(strings.Repeat("x", 495) + " hunter2hunter2 \x1b[2J").Read(target{new(row), reply.Chosen})
	refusal, _ := errors.AsType[*reply.Error](err)
	said := refusal.Quoting(strings.NewReplacer("hunter2hunter2", "*").Replace)
	if strings.Contains(err.Error(), "xxx") || strings.Contains(said, "hun") || strings.Contains(said, "\x1b") {
		t.Errorf("got %q and %q", err, said)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{one + "\n" + two, "a:\n```json\n[1]\n```", `<t>{"result":"[{}]"}</t>`, `[{"error":1},`, `"\"[]\""`} {
		f.Add(seed, "")
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		for _, r := range []reply.Reply{texts(first), texts(first, second), content(resource(first)), structured(first)} {
			var sample reply.Sample
			if sample.Read(r) == nil && !json.Valid(sample.JSON) {
				t.Errorf("the sample is %q", sample.JSON)
			}
			for _, into := range []any{new(row), new([]row), new([][]any), new(any), new(string), new(map[string]int)} {
				_ = r.Read(target{into, reply.Learned}) // must not panic
			}
		}
	})
}

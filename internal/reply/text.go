package reply

import (
	"bytes"
	"errors"
	"regexp"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

var byteOrderMark = []byte("\ufeff")

// findInText returns the JSON in one text: the whole of it, or the one run of JSON lines in its prose.
//
// In prose, a run starts with a bracket that opens a line, or that follows a colon, a tag or a fence.
// A bracket anywhere else is a part of a sentence. What stands before and after the run then tells
// its form:
//
//	The script gave:⏎```json⏎[1, 2]⏎```    a fence, which any prose may surround
//	Rows follow. <data>[1, 2]</data>        tags, likewise
//	Found 2: [1, 2]                         a label, after which the JSON must reach the end
//
// A second run is a second reading, and so an error.
func findInText(text []byte) (finding, error) {
	text = bytes.TrimSpace(bytes.TrimPrefix(text, byteOrderMark))
	values, end, err := readLines(text, 0)
	if err == nil && end == len(text) {
		return finding{values: values, inText: true}, nil
	}
	first, err := nextRun(text, 0)
	if err != nil {
		return finding{}, err
	}
	if first == nil {
		return fencedScalars(text)
	}
	second, err := nextRun(text, first.end)
	if err != nil {
		return finding{}, err
	}
	if second != nil {
		return finding{}, twoPlaces(text[first.end:second.start])
	}
	return first.amid(text[:first.start], text[first.end:])
}

// A run is one JSON value, or several with a line for each.
type run struct {
	values     [][]byte
	start, end int
}

// readLines reads the values from start on, for as long as a line break leads to another. It fails
// if the first is not JSON, or if a later one starts like JSON and is not.
func readLines(text []byte, start int) (values [][]byte, end int, err error) {
	for {
		next, err := jsonscan.Skip(text, start)
		if err != nil && (values == nil || startsLikeJSON.Match(text[start:])) {
			return nil, 0, err
		}
		if err != nil {
			return values, end, nil
		}
		if values != nil && !endsLine.Match(text[next:]) {
			return values, end, nil // a sentence that starts like a value, such as "2 rows"
		}
		values, end = append(values, text[start:next]), next
		start = jsonscan.SkipSpace(text, end)
		if start == len(text) || !bytes.Contains(text[end:start], []byte("\n")) {
			return values, end, nil
		}
	}
}

var (
	// startsLikeJSON tells JSON, however damaged further on, from prose such as "[INFO]" or "{name}".
	startsLikeJSON = regexp.MustCompile(`^(?:\{\s*["']|\[\s*(?:[\[{"']|NaN|-?Infinity))`)
	endsLine       = regexp.MustCompile("^[ \t]*(?:$|[\r\n]|</|```|~~~)")
	opensFence     = regexp.MustCompile("(```|~~~)[`~]*[ \t]*[\\w-]*$")
	opensTag       = regexp.MustCompile(`<([A-Za-z][\w:.-]*)(?:\s[^<>]*)?>$`)
	jsonFence      = regexp.MustCompile("(?s)```json[ \t]*\r?\n(.*?)```")
)

// nextRun returns the first run from pos on, or nil.
func nextRun(text []byte, pos int) (*run, error) {
	for ; pos < len(text); pos++ {
		if !isComposite(text[pos:]) || !mayStartRun(text[:pos]) {
			continue
		}
		values, end, err := readLines(text, pos)
		if err == nil && endsLine.Match(text[end:]) {
			return &run{values, pos, end}, nil
		}
		if err == nil && startsLikeJSON.Match(text[pos:]) {
			return nil, textFollows(text[end:])
		}
		if err != nil && isDamage(err, text, pos) {
			return nil, damaged(err, text)
		}
	}
	return nil, nil
}

// isDamage reports whether err, from reading the bracket at pos, is damaged JSON rather than prose.
func isDamage(err error, text []byte, pos int) bool {
	syntax, _ := errors.AsType[*jsonscan.SyntaxError](err)
	passedAValue := syntax != nil && bytes.ContainsAny(text[pos:min(syntax.Offset, len(text))], ",]}")
	return passedAValue || startsLikeJSON.Match(text[pos:])
}

func mayStartRun(before []byte) bool {
	before = bytes.TrimRight(before, " \t")
	if len(before) == 0 || bytes.ContainsAny(before[len(before)-1:], "\n:>") {
		return true
	}
	const longestFence = len("````` jsonlines")
	return opensFence.Match(tail(before, longestFence))
}

// amid returns the run as a finding, if the text around it has one of the known forms.
func (r *run) amid(before, after []byte) (finding, error) {
	before, after = bytes.TrimSpace(before), bytes.TrimSpace(after)
	found := finding{values: r.values, inText: true, prose: [][]byte{before}}
	closer := closerFor(before)
	switch {
	case closer != nil && bytes.HasPrefix(after, closer):
		return found, nil
	case len(after) > 0:
		return finding{}, textFollows(after)
	case closer != nil:
		reason := "the fence or tag around its JSON is not closed, so it may be cut short"
		return finding{}, &Error{Kind: Unreadable, Reason: reason}
	case hasDebris(before):
		found.stray = &stray{what: debris, text: before}
	case !endsLikeLabel(before):
		found.stray = &stray{what: "text that is not JSON", text: before}
	}
	return found, nil
}

// closerFor returns what closes the fence or the tag with which text ends, or nil.
func closerFor(text []byte) []byte {
	const longestTag = 1024
	text = tail(text, longestTag)
	if fence := opensFence.FindSubmatch(text); fence != nil {
		return fence[1]
	}
	if tag := opensTag.FindSubmatch(text); tag != nil {
		return []byte("</" + string(tag[1]) + ">")
	}
	return nil
}

// fencedScalars reads a text's only JSON fence, when that holds no object or array.
func fencedScalars(text []byte) (finding, error) {
	fences := jsonFence.FindAllSubmatchIndex(text, 2)
	if len(fences) != 1 {
		return finding{}, proseError(text)
	}
	body := bytes.TrimSpace(text[fences[0][2]:fences[0][3]])
	values, end, err := readLines(body, 0)
	if err != nil {
		return finding{}, damaged(err, body)
	}
	if end < len(body) {
		return finding{}, textFollows(body[end:])
	}
	return finding{values: values, inText: true, prose: [][]byte{text[:fences[0][0]]}}, nil
}

func endsLikeLabel(text []byte) bool {
	lastLine := bytes.TrimSpace(text)
	lastLine = lastLine[bytes.LastIndexByte(lastLine, '\n')+1:]
	isHeading := bytes.HasPrefix(lastLine, []byte("#"))
	return isHeading || bytes.HasSuffix(bytes.TrimRight(lastLine, "*_"), []byte(":"))
}

const debris = "what looks like a piece of JSON"

// hasDebris reports whether prose holds a piece of JSON, going by brackets that do not pair up.
func hasDebris(prose []byte) bool {
	count := func(mark string) int { return bytes.Count(prose, []byte(mark)) }
	return count("{") != count("}") || count("[") != count("]")
}

func twoPlaces(between []byte) error {
	reason := "it holds JSON in two places with other text between them, and either could be the value"
	return &Error{Kind: Unreadable, Reason: reason, words: between}
}

func textFollows(text []byte) error {
	return &Error{Kind: Unreadable, Reason: "text that is not JSON follows its JSON, which may not be whole", words: text}
}

// damaged quotes the text from the start of the faulty line.
func damaged(err error, text []byte) error {
	if syntax, ok := errors.AsType[*jsonscan.SyntaxError](err); ok {
		fault := min(syntax.Offset, len(text))
		text = text[bytes.LastIndexByte(text[:fault], '\n')+1:]
	}
	return &Error{Kind: Unreadable, Reason: "its text has " + err.Error(), words: text}
}

func tail(text []byte, size int) []byte { return text[max(0, len(text)-size):] }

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
//	Found 2: [1, 2]                         a label; the JSON must end the text, or a paragraph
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
		return enclosedScalars(text)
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
	opensLine      = regexp.MustCompile("(?m)^[ \t]*(?:(?:```|~~~)(?i:(json))?|<[A-Za-z][^<>]*>)\\s*")
	namedFence     = regexp.MustCompile("(?:```|~~~)\\w")
	// startsParagraph matches a blank line, unless a note such as "(9 more)" or "… 9 more" follows it.
	startsParagraph = regexp.MustCompile(`^[ \t\r]*\n[ \t\r]*\n\s*[^\s(\[.…\d]`)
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
	isOwnParagraph := startsParagraph.Match(after)
	before, after = bytes.TrimSpace(before), bytes.TrimSpace(after)
	if frame := frameAtEnd(before); frame != nil {
		return r.within(frame, before, after)
	}
	if len(after) > 0 && !isOwnParagraph {
		return finding{}, textFollows(after)
	}
	found := finding{values: r.values, inText: true, prose: [][]byte{before, after}}
	switch {
	case hasDebris(before):
		found.stray = &stray{what: debris, text: before}
	case hasDebris(after):
		found.stray = &stray{what: debris, text: after}
	case len(after) > 0:
		found.stray = &stray{what: notJSON, text: after}
	case !endsLikeLabel(before):
		found.stray = &stray{what: notJSON, text: before}
	}
	return found, nil
}

// A frame is a Markdown fence or a pair of tags.
type frame struct{ opener, closer []byte }

// isIn reports whether prose has a frame of this kind.
func (f *frame) isIn(prose []byte) bool {
	switch {
	case f.opener[0] == '<':
		return bytes.Contains(prose, f.closer) // prose may mention the opening tag
	case namedFence.Match(f.opener):
		return bytes.Contains(prose, f.opener)
	}
	return bytes.Count(prose, f.closer) > 2*len(namedFence.FindAllIndex(prose, -1))
}

// frameAtEnd returns the frame that the end of text opens, or nil.
func frameAtEnd(text []byte) *frame {
	const longestTag = 1024
	text = tail(text, longestTag)
	if fence := opensFence.FindSubmatch(text); fence != nil {
		return &frame{opener: fence[0], closer: fence[1]}
	}
	if tag := opensTag.FindSubmatch(text); tag != nil {
		return &frame{opener: tag[0], closer: []byte("</" + string(tag[1]) + ">")}
	}
	return nil
}

// within returns the run as a finding, if its frame is closed and is the only one of its kind.
// Another would hold a row or a value that could not be read.
func (r *run) within(f *frame, before, after []byte) (finding, error) {
	after, isClosed := bytes.CutPrefix(after, f.closer)
	if !isClosed && len(after) > 0 {
		return finding{}, textFollows(after)
	}
	if !isClosed {
		reason := "the fence or tag around its JSON is not closed, so it may be cut short"
		return finding{}, &Error{Kind: Unreadable, Reason: reason}
	}
	prose := [][]byte{bytes.TrimSuffix(before, f.opener), bytes.TrimSpace(after)}
	for _, text := range prose {
		if f.isIn(text) {
			return finding{}, twoPlaces(text)
		}
	}
	return finding{values: r.values, inText: true, prose: prose, enclosed: true}, nil
}

// enclosedScalars reads a text that has no object or array. A number or a string in prose is taken
// for JSON only if it fills a fence or tags that start a line.
func enclosedScalars(text []byte) (finding, error) {
	for _, match := range opensLine.FindAllSubmatchIndex(text, -1) {
		start, isJSONFence := match[1], match[2] >= 0
		values, end, err := readLines(text, start)
		if err != nil && isJSONFence {
			return finding{}, damaged(err, text)
		}
		if err == nil && endsLine.Match(text[end:]) {
			return (&run{values: values}).amid(text[:start], text[end:])
		}
	}
	return finding{}, proseError(text)
}

func endsLikeLabel(text []byte) bool {
	lastLine := bytes.TrimSpace(text)
	lastLine = lastLine[bytes.LastIndexByte(lastLine, '\n')+1:]
	isHeading := bytes.HasPrefix(lastLine, []byte("#"))
	return isHeading || bytes.HasSuffix(bytes.TrimRight(lastLine, "*_"), []byte(":"))
}

// What a stray text may be.
const (
	debris  = "what looks like a piece of JSON"
	notJSON = "text that is not JSON"
)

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

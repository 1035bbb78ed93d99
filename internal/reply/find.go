package reply

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// A finding is the JSON of a reply: one value, or any other number of rows.
type finding struct {
	values [][]byte
	// inText says that a lone value stood in text, where it may be a list's only row.
	inText bool
	// prose holds the texts that came with the JSON.
	prose [][]byte
	// enclosed says that a fence or tags set the JSON apart from that prose.
	enclosed bool
	// stray is something that was passed over, and that among rows could be one of them.
	stray *stray
}

type stray struct {
	what string
	text []byte
}

const textType = "text"

// hasStructured reports whether the structured content is the value. Some servers with no
// schema send an empty object there, and the value as text.
func (r Reply) hasStructured(origin Origin) bool {
	structured := bytes.TrimSpace(r.Structured)
	if len(structured) == 0 || isNull(structured) {
		return false
	}
	if origin == Declared || string(structured) != "{}" {
		return true
	}
	return !slices.ContainsFunc(r.blocks(), func(b Block) bool { return !isBlank(b.Text) })
}

func (r Reply) blocks() []Block {
	if r.Content == nil {
		return nil
	}
	blocks := make([]Block, r.Content.Len())
	for i := range blocks {
		blocks[i] = r.Content.Block(i)
	}
	return blocks
}

// Text returns the text blocks, joined by newlines. It fails if the reply has other content only, or none.
func (r Reply) Text() ([]byte, error) {
	blocks := r.blocks()
	var texts [][]byte
	for _, block := range blocks {
		if block.Type == textType {
			texts = append(texts, block.Text)
		}
	}
	hasOnlyOthers := texts == nil && len(blocks) > 0
	if r.Content == nil || hasOnlyOthers {
		return nil, &Error{Kind: Empty, Reason: "it has neither text nor structured content"}
	}
	return bytes.Join(texts, []byte("\n")), nil
}

// find returns the JSON in the blocks. No block at all is a list of no rows.
func (r Reply) find(blocks []Block) (finding, error) {
	var search blockSearch
	for i, block := range blocks {
		if err := search.add(i, block); err != nil {
			return finding{}, inBlock(err, i, len(blocks))
		}
	}
	switch {
	case search.texts != nil && search.resources != nil && !slices.EqualFunc(search.texts, search.resources, bytes.Equal):
		return finding{}, &Error{Kind: Unreadable, Reason: "its text and its embedded resource hold different JSON"}
	case search.texts != nil:
		return finding{values: search.texts, inText: true, prose: search.prose, stray: search.stray}, nil
	case search.resourceFault != nil:
		return finding{}, search.resourceFault
	case search.resources != nil:
		return finding{values: search.resources, inText: true, prose: search.prose, stray: search.stray}, nil
	case isNull(bytes.TrimSpace(r.Structured)):
		return finding{values: [][]byte{[]byte("null")}, prose: search.prose}, nil
	case search.prose != nil:
		return finding{}, proseError(bytes.Join(search.prose, []byte("\n")))
	case search.stray != nil:
		return finding{}, &Error{Kind: Empty, Reason: "it holds no JSON, only " + search.stray.what}
	case r.Content == nil:
		return finding{}, &Error{Kind: Empty, Reason: "it has neither content nor structured content"}
	}
	return finding{inText: true}, nil
}

// A blockSearch gathers what the blocks of a reply hold.
type blockSearch struct {
	// texts and resources hold the JSON values in the two kinds of block that can have some.
	texts, resources [][]byte
	prose            [][]byte
	stray            *stray
	// framed says that the JSON of a text had prose around it, as no row has.
	framed bool
	// resourceFault is why an embedded resource is no JSON. It matters only if no text has any,
	// as a tool may describe in JSON a file of any kind.
	resourceFault error
}

func (s *blockSearch) add(index int, block Block) error {
	switch {
	case len(block.Text) == 0 && block.Type != textType:
		s.passOver(fmt.Sprintf("a block of type %.40q", block.Type), nil)
	case isBlank(block.Text):
		s.passOver("an empty text", nil)
	case block.Type == textType:
		return s.addText(index, block.Text)
	default:
		s.addResource(block.Text)
	}
	return nil
}

func (s *blockSearch) addText(index int, text []byte) error {
	found, err := findInText(text)
	if err == nil {
		s.framed = s.framed || found.prose != nil
		if s.framed && s.texts != nil {
			return twoPlaces(nil)
		}
		s.texts = append(s.texts, found.values...)
		s.prose = append(s.prose, found.prose...)
		s.stray = cmp.Or(s.stray, found.stray)
		return nil
	}
	if !isProse(err) {
		return err
	}
	s.prose = append(s.prose, text)
	if isLabel := index == 0 && endsLikeLabel(text); !isLabel {
		s.passOver(notJSON, text)
	}
	if hasDebris(text) {
		// It may be what is left of a row, so even a lone value beside it is not known to be the whole.
		s.stray = &stray{what: debris, text: text}
	}
	return nil
}

// addResource takes a resource that is JSON throughout. JSON that a document merely quotes is not the result.
func (s *blockSearch) addResource(text []byte) {
	text = bytes.TrimSpace(bytes.TrimPrefix(text, byteOrderMark))
	values, end, err := readLines(text, 0)
	if err == nil && end == len(text) {
		s.resources = append(s.resources, values...)
		return
	}
	s.passOver("an embedded resource that is not JSON", nil)
	if s.resourceFault != nil {
		return
	}
	s.resourceFault = &Error{Kind: Prose, Reason: "its embedded resource is not JSON", words: text}
	if err != nil && startsLikeJSON.Match(text) {
		s.resourceFault = damaged(err, text)
	}
}

func (s *blockSearch) passOver(what string, text []byte) {
	if s.stray == nil {
		s.stray = &stray{what, text}
	}
}

func inBlock(err error, index, count int) error {
	if failure, ok := errors.AsType[*Error](err); ok && count > 1 {
		failure.Reason = fmt.Sprintf("in block %d of %d, %s", index+1, count, failure.Reason)
	}
	return err
}

func proseError(text []byte) error {
	return &Error{Kind: Prose, Reason: "it holds no structured content and no JSON, only text", words: text}
}

func isBlank(text []byte) bool { return jsonscan.SkipSpace(text, 0) == len(text) }

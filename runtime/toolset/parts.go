package toolset

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // for the sizes of images
	_ "image/jpeg"
	_ "image/png"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/codec"
	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// MCPResult folds the error of a call into its result, as a server would report it to a model.
// The other result functions build on it. It leaves result unchanged, and never returns nil.
func MCPResult(result *runtime.ToolResult, err error) *runtime.ToolResult {
	if failure, ok := errors.AsType[*runtime.ToolError](err); ok && failure.Result != nil {
		folded := *failure.Result
		folded.IsError = true
		return &folded
	}
	var folded runtime.ToolResult
	if result != nil {
		folded = *result
	}
	if err != nil {
		folded.IsError = true
		folded.Content = slices.Concat([]runtime.Content{runtime.TextContent(explain(result, err))}, folded.Content)
	}
	return &folded
}

// explain words an error for a model. Advice comes first, where no cut can reach it.
func explain(result *runtime.ToolResult, err error) string {
	cause := err.Error()
	if _, exited := errors.AsType[*runtime.ExitError](err); exited {
		cause = "the server stopped" // the error quotes the server's log, which is not for a provider
	}
	switch {
	case errors.Is(err, runtime.ErrOutcomeUnknown):
		return "The tool may or may not have run. Do not repeat this call blindly: " +
			"first check whether it took effect, or ask the user. The cause: " + cause
	case result != nil:
		return "The tool ran, and its result follows, but: " + cause
	}
	return cause
}

// A part is text, or else media that the provider can carry.
type part struct {
	text string

	mimeType string
	data     []byte
}

// A carrier says which media a provider takes in a tool's result.
type carrier struct {
	mimeTypes []string
	// The most bytes in an image and pixels along its side, or 0 for no limit.
	imageBytes, imageSide int
	// failsInText says that the provider refuses any media in a failed result.
	failsInText bool
}

const pdf = "application/pdf"

var (
	anthropicMedia = carrier{
		mimeTypes:   []string{"image/png", "image/jpeg", "image/webp", "image/gif", pdf},
		imageBytes:  (5 << 20) / 4 * 3, // 5 MiB as base64
		imageSide:   8000,
		failsInText: true,
	}
	responsesMedia = carrier{mimeTypes: anthropicMedia.mimeTypes}
	geminiMedia    = carrier{mimeTypes: []string{"image/png", "image/jpeg", "image/webp", pdf}}
	noMedia        = carrier{}
)

// refusal says why the provider cannot carry the data, or returns "".
func (c carrier) refusal(mimeType string, data []byte) string {
	if !slices.Contains(c.mimeTypes, mimeType) {
		return "this model's API cannot carry it in a tool result"
	}
	if mimeType == pdf || c.imageBytes == 0 {
		return ""
	}
	size, _, _ := image.DecodeConfig(bytes.NewReader(data)) // an unknown size passes
	if len(data) > c.imageBytes || max(size.Width, size.Height) > c.imageSide {
		return "the image is too large for this model's API"
	}
	return ""
}

// maxAttachments keeps one result from using up the images that a whole request may hold.
const maxAttachments = 20

// A message gathers the parts of one result, within its limits.
type message struct {
	carrier
	left        resultLimits
	attachments int

	parts  []part
	failed bool
	// cutBytes counts the text that was left out, and cutAt is the part that will say so.
	cutBytes, cutAt int
}

func newMessage(c carrier, result *runtime.ToolResult, err error, opts []ResultOption) *message {
	limits := resultLimits{text: DefaultMaxText, media: DefaultMaxMedia}
	for _, opt := range opts {
		opt.applyToResult(&limits)
	}
	result = MCPResult(result, err)
	if result.IsError && c.failsInText {
		c = noMedia
	}
	m := &message{carrier: c, left: limits, failed: result.IsError}
	for _, block := range result.Content {
		m.addBlock(block)
	}
	// Once the text is cut, comparing a large value with it would only refine the count.
	if m.cutBytes == 0 && addsStructure(result) {
		m.addText(string(result.Structured))
	}
	if m.cutBytes > 0 {
		m.parts[m.cutAt].text = fmt.Sprintf(
			"[Cut here: %d more bytes of text pass the limit of %d. Ask for less at a time.]", m.cutBytes, limits.text)
	}
	if len(m.parts) == 0 {
		m.parts = []part{{text: "[The tool returned no content.]"}} // providers refuse empty text
	}
	return m
}

func (m *message) addBlock(block runtime.Content) {
	switch block.Type {
	case runtime.ContentText:
		m.addText(block.Text())
	case runtime.ContentImage, runtime.ContentAudio:
		data, err := block.Data()
		if err != nil {
			m.addText(fmt.Sprintf("[Left out: an %s block whose data is not base64.]", block.Type))
			return
		}
		m.addMedia(cmp.Or(block.MIMEType(), string(block.Type)), data)
	case runtime.ContentResource:
		m.addResource(block)
	case runtime.ContentResourceLink:
		link := wire.Value(block.String())
		m.addText(fmt.Sprintf("[Link to %s] %s", describe(block.URI(), link.At("name").Text(), block.MIMEType()),
			link.At("description").Text()))
	default:
		m.addText(fmt.Sprintf("[Left out: a block of the unknown type %q.]", block.Type))
	}
}

func (m *message) addResource(block runtime.Content) {
	file, err := block.Resource()
	if err != nil {
		m.addText(fmt.Sprintf("[Left out: the file %s, which cannot be read.]", block.URI()))
		return
	}
	heading := "[File " + describe(file.URI, file.MIMEType) + "]"
	isText := utf8.Valid(file.Blob) && strings.HasPrefix(http.DetectContentType(file.Blob), "text/")
	if isText {
		m.addText(heading + "\n" + file.Text + string(file.Blob))
		return
	}
	m.addText(heading)
	m.addMedia(cmp.Or(file.MIMEType, "binary data"), file.Blob)
}

// describe returns "uri (detail, detail)", without the details that are empty.
func describe(uri string, details ...string) string {
	details = slices.DeleteFunc(details, func(detail string) bool { return detail == "" })
	if len(details) == 0 {
		return uri
	}
	return uri + " (" + strings.Join(details, ", ") + ")"
}

// addMedia takes the type from the data, since a provider fails the request over a wrong label.
func (m *message) addMedia(label string, data []byte) {
	mimeType := http.DetectContentType(data)
	reason := m.refusal(mimeType, data)
	pastLimit := len(data) > m.left.media || m.attachments == maxAttachments
	if reason == "" && pastLimit {
		reason = "it passes the limit on media in one result"
	}
	if reason != "" {
		m.addText(fmt.Sprintf("[Left out: %s, %d bytes; %s.]", label, len(data), reason))
		return
	}
	m.left.media -= len(data)
	m.attachments++
	m.parts = append(m.parts, part{mimeType: mimeType, data: data})
}

func (m *message) addText(text string) {
	if m.cutBytes > 0 {
		m.cutBytes += len(text)
		return
	}
	fits := min(len(text), m.left.text)
	for fits > 0 && fits < len(text) && !utf8.RuneStart(text[fits]) {
		fits--
	}
	if strings.TrimSpace(text[:fits]) != "" { // Anthropic refuses a blank block
		// A copy, so that a conversation does not keep the whole of a reply that was cut.
		m.parts = append(m.parts, part{text: strings.Clone(text[:fits])})
		m.left.text -= fits
	}
	if fits < len(text) {
		m.cutBytes = len(text) - fits
		m.cutAt = len(m.parts)
		m.parts = append(m.parts, part{})
	}
}

// addsStructure reports whether the structured content says something that the text does not.
// Most servers send the same value twice, and some wrap one copy in an object of one member.
func addsStructure(result *runtime.ToolResult) bool {
	structured := wire.Value(result.Structured)
	if !structured.Present() {
		return false
	}
	var inner wire.Value
	if members := structured.Object(); len(members) == 1 {
		inner = members[0].Value
	}
	text := result.Text()
	wrapsText := inner.Kind() == '"' && inner.Text() == text
	if wrapsText || text == string(structured) {
		return false
	}

	var fromText json.RawMessage
	if err := (runtime.ToolResult{Content: result.Content}).Decode(&fromText); err != nil {
		return true
	}
	return !sameJSON(fromText, structured) && !sameJSON(fromText, inner)
}

func sameJSON(a, b []byte) bool {
	// Most often the text is only indented, which is far cheaper to find out than by decoding both.
	var compact bytes.Buffer
	if err := json.Compact(&compact, a); err == nil && bytes.Equal(compact.Bytes(), b) {
		return true
	}
	var first, second any
	err := errors.Join(codec.Unmarshal(a, &first), codec.Unmarshal(b, &second))
	return err == nil && reflect.DeepEqual(first, second)
}

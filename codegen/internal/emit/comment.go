package emit

import (
	"go/doc/comment"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dave/jennifer/jen"

	"github.com/mcpgen/mcpgen/codegen/internal/model"
	"github.com/mcpgen/mcpgen/internal/plaintext"
)

const commentWidth = 88

// doc returns a comment of the given paragraphs, to put before a declaration.
// All text that becomes a comment goes through here, and can only be a comment.
func doc(paragraphs ...string) *jen.Statement {
	s := jen.Null()
	for _, line := range commentLines(paragraphs...) {
		s.Comment(line).Line()
	}
	return s
}

// paragraphs returns the parts of d, after an opening of ours.
func paragraphs(opening string, d model.Doc) []string {
	parts := []string{opening, d.Text, plaintext.Line(strings.Join(d.Notes, " "))}
	if d.Deprecated {
		parts = append(parts, "Deprecated: the server says so.")
	}
	return parts
}

// memberDoc is the comment of a field or constant, where short notes follow the text.
func memberDoc(d model.Doc) *jen.Statement {
	if text := strings.TrimSpace(d.Text); text != "" && len(d.Notes) > 0 && !strings.Contains(text, "\n") {
		if !strings.ContainsAny(text[len(text)-1:], ".!?") {
			text += "."
		}
		d.Text, d.Notes = text+" "+plaintext.Line(strings.Join(d.Notes, " ")), nil
	}
	return doc(paragraphs("", d)...)
}

func commentLines(paragraphs ...string) []string {
	var lines []string
	for _, text := range paragraphs {
		text = clean(text)
		if text != "" {
			if lines != nil {
				lines = append(lines, "")
			}
			lines = append(lines, layOut(text)...)
		}
	}
	lines = reformat(punctuate(lines))
	for i, line := range lines {
		if line == "" || line[0] == '\t' {
			lines[i] = "//" + line
		} else {
			lines[i] = "// " + line
		}
	}
	return lines
}

// punctuate ends each lone line between paragraphs, which gofmt would otherwise take for a heading.
func punctuate(lines []string) []string {
	for i := 2; i+2 < len(lines); i++ {
		first, _ := utf8.DecodeRuneInString(lines[i])
		last, _ := utf8.DecodeLastRuneInString(lines[i])
		standsAlone := lines[i-1] == "" && lines[i+1] == ""
		endsInWord := unicode.IsLetter(last) || unicode.IsDigit(last)
		if standsAlone && unicode.IsUpper(first) && endsInWord {
			lines[i] += "."
		}
	}
	return lines
}

// clean leaves no character that ends a comment, steers a terminal, or that Go source cannot hold.
func clean(text string) string {
	return strings.TrimSpace(strings.ReplaceAll(plaintext.Block(text), "\uFEFF", ""))
}

var listItem = regexp.MustCompile(`^([-*+•]|\d{1,3}[.)])\s+\S`)

// layOut turns Markdown and docstrings into the conventions of a Go comment.
func layOut(text string) []string {
	var lines []string
	fenced := false
	for _, line := range dedent(strings.Split(text, "\n")) {
		body := strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(body, "```") && !strings.Contains(body[3:], "```"):
			fenced = !fenced
			lines = append(lines, "")
		case body == "":
			lines = append(lines, "")
		case fenced:
			lines = append(lines, "\t"+disarm(line))
		case len(lines) > 0 && listItem.MatchString(body):
			lines = append(lines, wrap(body, "  ", "    ")...)
		default:
			indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
			lines = append(lines, wrap(body, indent, indent)...)
		}
	}
	return lines
}

// dedent removes the indentation that a docstring has after its first line.
func dedent(lines []string) []string {
	common := -1
	for _, line := range lines[1:] {
		if body := strings.TrimLeft(line, " \t"); body != "" && (common < 0 || len(line)-len(body) < common) {
			common = len(line) - len(body)
		}
	}
	for i := 1; i < len(lines) && common > 0; i++ {
		lines[i] = lines[i][min(common, len(lines[i])):]
	}
	return lines
}

func wrap(text, firstIndent, indent string) []string {
	var lines []string
	var line strings.Builder
	width := 0
	for word := range strings.FieldsSeq(text) {
		size := utf8.RuneCountInString(word)
		if width > 0 && width+size >= commentWidth {
			lines = append(lines, firstIndent+disarm(line.String()))
			line.Reset()
			firstIndent, width = indent, 0
		} else if width > 0 {
			line.WriteByte(' ')
			width++
		}
		line.WriteString(word)
		width += size
	}
	return append(lines, firstIndent+disarm(line.String()))
}

// disarm escapes the starts of a comment line that gofmt, vet or a linter would act on.
func disarm(line string) string {
	body := strings.TrimSpace(line)
	for _, start := range []string{"+build", "go:", "nolint", "lint:"} {
		if strings.HasPrefix(body, start) {
			return strings.Replace(line, start, `\`+start, 1)
		}
	}
	return strings.TrimRight(line, " \t")
}

// reformat applies gofmt's rewriting of doc comments until it settles, which
// can take it more than one pass.
func reformat(lines []string) []string {
	const passes = 8
	for i := 0; i < passes && len(lines) > 0; i++ {
		var parser comment.Parser
		var printer comment.Printer
		text := strings.Join(lines, "\n") + "\n"
		printed := string(printer.Comment(parser.Parse(text)))
		if printed == text {
			break
		}
		lines = strings.Split(strings.TrimSuffix(printed, "\n"), "\n")
		for i, line := range lines {
			lines[i] = disarm(line)
		}
	}
	return lines
}

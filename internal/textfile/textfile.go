// Package textfile reads text as editors and shells save it.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data as UTF-8 with LF line ends and no byte-order mark. It accepts UTF-8, and
// UTF-16 that starts with a mark. Any other encoding is an error, since a guess would alter text.
func Decode(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("cannot decode the text: %w; save it as UTF-8", err)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("the text holds NUL bytes, so it is binary, UTF-32, " +
			"or UTF-16 with no byte-order mark; save it as UTF-8")
	}
	number := 0
	for line := range bytes.Lines(text) {
		number++
		if !utf8.Valid(line) {
			return nil, fmt.Errorf("line %d is not valid UTF-8; save the file as UTF-8", number)
		}
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), nil
}

// Read reads a file and applies [Decode]. Its errors name the file, and match fs.ErrNotExist when
// there is none.
func Read(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, err := Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// Position returns the line and column, both counted from 1, of a byte offset in text.
func Position(text []byte, offset int) (line, column int) {
	before := text[:min(max(offset, 0), len(text))]
	start := bytes.LastIndexByte(before, '\n') + 1
	return bytes.Count(before, []byte("\n")) + 1, utf8.RuneCount(before[start:]) + 1
}

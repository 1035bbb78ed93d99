// Package jsonfile reads JSON as people save it, and writes it for people to read.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/mcpgen/mcpgen/internal/textfile"
)

// Decode returns the standard JSON in a file's bytes, which may have any encoding that
// [textfile.Decode] accepts, comments and trailing commas. An error gives the line and column.
func Decode(data []byte) ([]byte, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("it is empty")
	}
	err = json.Unmarshal(text, new(json.RawMessage))
	syntax, invalid := errors.AsType[*json.SyntaxError](err)
	if !invalid {
		return text, nil
	}
	// hujson has no depth limit of its own.
	if strings.HasSuffix(syntax.Error(), "exceeded max depth") {
		return nil, errors.New("it is nested more than 10,000 levels deep")
	}
	// A comment may end the file, and needs a newline. A second one would put an error's line past the end.
	standard, err := hujson.Standardize(append(bytes.TrimSuffix(text, []byte("\n")), '\n'))
	if err != nil {
		// The literal that hujson quotes may be a secret.
		message, _, quoted := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), "invalid literal")
		if quoted {
			message += "a value is not a number, true, false, null or a well-formed string in double quotes"
		}
		return nil, errors.New("it is not valid JSON: " + message)
	}
	return standard, nil
}

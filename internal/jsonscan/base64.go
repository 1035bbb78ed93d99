package jsonscan

import (
	"strings"

	"github.com/segmentio/asm/base64"
)

var toStandardBase64 = strings.NewReplacer("-", "+", "_", "/", "=", "", "\r", "", "\n", "")

// Base64 returns the bytes that the text of a string holds, in the standard or the URL alphabet,
// with or without padding and line breaks.
func Base64(text []byte) ([]byte, error) {
	data := make([]byte, base64.StdEncoding.DecodedLen(len(text)))
	if n, err := base64.StdEncoding.Decode(data, text); err == nil {
		return data[:n], nil
	}
	return base64.RawStdEncoding.DecodeString(toStandardBase64.Replace(string(text)))
}

package jsonscan

import (
	"bytes"
	"encoding/base64"
	"testing"
)

func TestBase64ReadsEverySpelling(t *testing.T) {
	encodings := []*base64.Encoding{base64.StdEncoding, base64.RawStdEncoding, base64.URLEncoding, base64.RawURLEncoding}
	for size := range 130 {
		want := bytes.Repeat([]byte{0xfb, 0xff, 0x01, 0xfe}, size)[:size]
		for _, encoding := range encodings {
			text := encoding.EncodeToString(want)
			wrapped := text[:len(text)/2] + "\r\n" + text[len(text)/2:]
			for _, spelling := range []string{text, wrapped} {
				if got, err := Base64([]byte(spelling)); err != nil || got == nil || !bytes.Equal(got, want) {
					t.Fatalf("%q: got %x, %v", spelling, got, err)
				}
			}
		}
	}
	for _, text := range []string{"a", "not base64!", "data:image/png;base64,AAAA"} {
		if got, err := Base64([]byte(text)); err == nil {
			t.Errorf("%q is read as %x", text, got)
		}
	}
}

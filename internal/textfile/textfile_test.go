package textfile_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/internal/textfile"
)

func TestDecodeGivesCleanUTF8(t *testing.T) {
	for name, saved := range map[string]string{
		"clean":    "é\nb",
		"CRLF":     "é\r\nb",
		"BOM":      "\xef\xbb\xbfé\nb",
		"UTF-16LE": "\xff\xfe\xe9\x00\r\x00\n\x00b\x00",
		"UTF-16BE": "\xfe\xff\x00\xe9\x00\n\x00b",
	} {
		if got, err := textfile.Decode([]byte(saved)); err != nil || string(got) != "é\nb" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestDecodeNamesWhatItCannotRead(t *testing.T) {
	for saved, want := range map[string]string{
		"a\ncaf\xe9":             "line 2 is not valid UTF-8",
		"\xef\xbb\xbfcaf\xe9 ok": "line 1 is not valid UTF-8",
		"{\x00}\x00":             "UTF-16 with no byte-order mark",
	} {
		if _, err := textfile.Decode([]byte(saved)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", saved, err, want)
		}
	}
}

func TestReadReportsAMissingFile(t *testing.T) {
	if _, err := textfile.Read(filepath.Join(t.TempDir(), "absent")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestPositionCountsCharacters(t *testing.T) {
	if line, column := textfile.Position([]byte("a\néx"), 4); line != 2 || column != 2 {
		t.Errorf("got %d:%d, want 2:2", line, column)
	}
}

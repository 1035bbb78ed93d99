package plaintext

import "testing"

func TestTextCannotSteerATerminal(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{Block("a\x1b[2Jb\r\n\tc\rd"), `a\x1b[2Jb` + "\n\t" + `c\rd`},
		{Block("\u009b31m \u202e \x9b é 日本"), `\u009b31m \u202e ` + "\ufffd é 日本"},
		{Line(" one\n\ttwo \a"), `one two \a`},
		{Excerpt("日本語 text", 2), "日本…"},
		{Excerpt("short\n", 5), "short"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

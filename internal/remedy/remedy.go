// Package remedy names the settings that cure errors, so that a Go program is told of an option
// and the command line of a flag.
//
// The library wraps a setting into its message with %w:
//
//	fmt.Errorf("the server was silent; raise the timeout (%w)", remedy.Timeout)
package remedy

import (
	"cmp"
	"strings"
)

// A Setting cures an error. It is an error itself only so that %w keeps it in the chain.
type Setting struct {
	// Option is how a Go program sets it.
	Option string
	// Flag is how the command line sets it, and empty if it cannot.
	Flag string
}

// The settings of the session.
var (
	Timeout        = Setting{Option: "WithTimeout", Flag: "--timeout"}
	ConnectTimeout = Setting{Option: "WithConnectTimeout", Flag: "--timeout"}
)

func (s Setting) Error() string { return s.Option }

// ForCommandLine returns err's message with each setting in its chain named as a flag.
func ForCommandLine(err error) string {
	var pairs []string
	for _, setting := range settingsIn(err) {
		flag := cmp.Or(setting.Flag, setting.Option+" (in Go; the command line has no such flag)")
		pairs = append(pairs, setting.Option, flag)
	}
	return strings.NewReplacer(pairs...).Replace(err.Error())
}

func settingsIn(err error) []Setting {
	var found []Setting
	switch err := err.(type) { //nolint:errorlint // Each link of the chain is visited in turn.
	case Setting:
		found = append(found, err)
	case interface{ Unwrap() error }:
		found = settingsIn(err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, cause := range err.Unwrap() {
			found = append(found, settingsIn(cause)...)
		}
	}
	return found
}

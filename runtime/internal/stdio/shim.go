package stdio

import (
	"errors"
	"regexp"
	"strings"
)

// shimCommandLine returns the cmd.exe command line that runs a batch file with args as plain text.
// It is built on every system, so that it can be tested on any.
func shimCommandLine(script string, args []string) (string, error) {
	// Backslashes are special only before a quote, and one follows every argument.
	backslashesBeforeQuote := regexp.MustCompile(`(\\+)("|$)`)
	// Inside quotes cmd.exe still expands %NAME%. An empty slice of %cd% after each % breaks up the pairs.
	escapes := strings.NewReplacer(`"`, `""`, `%`, `%%cd:~,%`)
	words := make([]string, 0, 1+len(args))
	for _, arg := range append([]string{script}, args...) {
		if strings.ContainsAny(arg, "\r\n") {
			return "", errors.New("a batch file cannot take an argument with a line break; run the program behind it")
		}
		words = append(words, `"`+escapes.Replace(backslashesBeforeQuote.ReplaceAllString(arg, "$1$1$2"))+`"`)
	}
	return `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`, nil
}

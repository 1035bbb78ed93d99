package stdio

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// This file serves Windows alone. It is built on every system, so that it can be tested on any.

// resolveProgram returns the full path of the file that a command in dir would run. A path such as
// node_modules\.bin\server has no extension until lookPath finds server.cmd.
func resolveProgram(path, dir string, lookPath func(string) (string, error)) (string, error) {
	rooted := filepath.VolumeName(path) != "" || os.IsPathSeparator(path[0])
	if !rooted {
		path = filepath.Join(dir, path)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return lookPath(path)
}

// isBatchFile ignores dots and spaces at the end of the name, as Windows does.
func isBatchFile(path string) bool {
	extension := strings.ToLower(filepath.Ext(strings.TrimRight(path, ". ")))
	return extension == ".cmd" || extension == ".bat"
}

// batchCommandLine returns the cmd.exe command line that runs a batch file with args as plain text.
func batchCommandLine(script string, args []string) (string, error) {
	// Backslashes are special only before a quote, and one follows every argument.
	backslashesBeforeQuote := regexp.MustCompile(`(\\+)("|$)`)
	// Inside quotes cmd.exe still expands %NAME%. An empty slice of %cd% after each % breaks up the pairs.
	escapes := strings.NewReplacer(`"`, `""`, `%`, `%%cd:~,%`)
	words := make([]string, 0, 1+len(args))
	for _, arg := range append([]string{script}, args...) {
		if strings.ContainsAny(arg, "\r\n") {
			return "", errors.New("a batch file cannot take an argument with a line break; run the program behind it")
		}
		arg = backslashesBeforeQuote.ReplaceAllString(arg, "$1$1$2")
		words = append(words, `"`+escapes.Replace(arg)+`"`)
	}
	return `cmd.exe /d /e:on /v:off /s /c "` + strings.Join(words, " ") + `"`, nil
}

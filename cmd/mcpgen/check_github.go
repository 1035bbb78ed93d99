package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/internal/plaintext"
	"github.com/mcpgen/mcpgen/introspect"
)

// GitHub Actions reads a line that begins with :: as a command, on stdout and on stderr. A server's
// text must therefore never begin a line, nor end a command's property.
var (
	messageEscaper  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// An annotation is a message that GitHub shows beside a file.
type annotation struct {
	level   string // "error", "warning" or "notice"
	file    string // may be empty
	line    int    // 0 for the whole file
	title   string
	message string
}

func (a annotation) String() string {
	var properties []string
	if a.file != "" {
		properties = append(properties, "file="+propertyEscaper.Replace(pathInWorkspace(a.file)))
	}
	if a.line > 0 {
		properties = append(properties, "line="+strconv.Itoa(a.line))
	}
	properties = append(properties, "title="+propertyEscaper.Replace(a.title))
	message := messageEscaper.Replace(plaintext.Block(a.message))
	return fmt.Sprintf("::%s %s::%s", a.level, strings.Join(properties, ","), message)
}

// pathInWorkspace returns a path from the repository's root, which a step need not run in.
func pathInWorkspace(path string) string {
	absolute, _ := filepath.Abs(path)
	relative, err := filepath.Rel(os.Getenv("GITHUB_WORKSPACE"), absolute)
	if err == nil && filepath.IsLocal(relative) {
		path = relative
	}
	return filepath.ToSlash(path)
}

// annotate prints the report as annotations. What fails the check is an error.
func (r *checkReport) annotate(con *console, failOn introspect.Class) {
	add := func(level, name string, line int, title, message string) {
		file := filepath.Join(r.Folder, name)
		con.printf("%s", annotation{level, file, line, "mcpgen: " + title, r.Folder + ": " + message})
	}
	for _, change := range r.Changes {
		level := "notice"
		if change.Class >= failOn {
			level = "error"
		}
		add(level, project.CatalogFile, 0, change.Class.String()+" change", change.Description())
	}
	for _, change := range r.Accepted {
		add("notice", project.CatalogFile, 0, "accepted change", change.Description())
	}
	for _, acceptance := range r.Unmatched {
		add("warning", project.ConfigFile, acceptance.LineNumber, "unused acceptance", unmatchedMessage(acceptance))
	}
	for _, name := range r.Stale {
		diff := r.diffs[name]
		lines := append([]string{r.staleMessage()}, diff.Lines...)
		add("error", name, diff.FirstLine, "stale code", strings.Join(lines, "\n"))
	}
	if r.NotCompared > 0 {
		add("notice", project.OutputsFile, 0, "learned outputs", r.notComparedMessage())
	}
}

// An annotatingWriter turns each note that is written to it into one annotation.
type annotatingWriter struct{ to io.Writer }

func (w annotatingWriter) Write(note []byte) (int, error) {
	text := strings.TrimSuffix(string(note), "\n")
	level := "warning"
	if strings.HasPrefix(text, "mcpgen: ") || strings.Contains(text, ": error: ") {
		level = "error"
	}
	_, err := fmt.Fprintln(w.to, annotation{level: level, title: "mcpgen", message: text})
	return len(note), err
}

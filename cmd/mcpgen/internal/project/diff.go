package project

import (
	"fmt"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// A Diff is the start of the difference between a file and what it should hold.
type Diff struct {
	// FirstLine is where the first hunk begins in the file, or 0 if the whole file is missing or left over.
	FirstLine int
	Lines     []string
}

const mostDiffLines, mostDiffColumns = 16, 140

// Diff shows, in a few lines of a unified diff, what a change would do to its file.
func (f *Folder) Diff(change Change) Diff {
	old, _ := f.read(change.Name) // what cannot be read is as good as missing
	switch {
	case change.Data == nil:
		return Diff{Lines: []string{"the file is no longer generated"}}
	case old == nil:
		return Diff{Lines: []string{"the file is missing"}}
	}
	const headerLines = 3
	text := diff.Diff(change.Name, old, change.Name, change.Data)
	lines := strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
	if len(lines) <= headerLines {
		return Diff{}
	}
	lines = lines[headerLines:]

	var d Diff
	_, _ = fmt.Sscanf(lines[0], "@@ -%d", &d.FirstLine)
	for _, line := range lines[:min(len(lines), mostDiffLines)] {
		if cut := fmt.Sprintf("%.*s", mostDiffColumns, line); cut != line {
			line = cut + "…"
		}
		d.Lines = append(d.Lines, line)
	}
	if more := len(lines) - mostDiffLines; more > 0 {
		d.Lines = append(d.Lines, fmt.Sprintf("… and %d more lines", more))
	}
	return d
}

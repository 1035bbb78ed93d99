package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/introspect"
)

// A checkReport is what check found in one folder, in the form that --format json prints.
type checkReport struct {
	Folder string `json:"folder"`
	OK     bool   `json:"ok"`
	// Error says why the folder could not be checked.
	Error string `json:"error,omitempty"`
	// Compared is false if no server was asked.
	Compared bool                `json:"compared"`
	Changes  []introspect.Change `json:"changes"`
	// Accepted holds the changes that mcpgen.yaml accepts. They are not in Changes.
	Accepted []introspect.Change `json:"accepted,omitempty"`
	// Unmatched holds the acceptances that match no change.
	Unmatched []project.Acceptance `json:"unmatched,omitempty"`
	Stale     []string             `json:"stale"`
	// NotCompared counts the learned outputs that were not compared with the server's replies.
	NotCompared int `json:"learnedNotCompared,omitempty"`

	diffs map[string]project.Diff
	// inReplies holds the changes that were found in learned outputs.
	inReplies []introspect.Change
}

func newCheckReport(dir string) *checkReport {
	return &checkReport{Folder: filepath.Clean(dir), Changes: []introspect.Change{}, Stale: []string{}}
}

// mostDiffs keeps the report short when every file is stale, as after an update of mcpgen.
const mostDiffs = 3

func (r *checkReport) addStale(folder *project.Folder, files []project.Change) {
	r.diffs = map[string]project.Diff{}
	for _, file := range files {
		r.Stale = append(r.Stale, file.Name)
		if len(r.diffs) < mostDiffs {
			r.diffs[file.Name] = folder.Diff(file)
		}
	}
}

func (r *checkReport) addChanges(changes []introspect.Change, accept []project.Acceptance) {
	r.Compared = true
	for _, change := range changes {
		if slices.ContainsFunc(accept, func(a project.Acceptance) bool { return a.Matches(change) }) {
			r.Accepted = append(r.Accepted, change)
		} else {
			r.Changes = append(r.Changes, change)
		}
	}
	for _, acceptance := range accept {
		if !slices.ContainsFunc(r.Accepted, acceptance.Matches) {
			r.Unmatched = append(r.Unmatched, acceptance)
		}
	}
}

func (r *checkReport) print(con *console) {
	printChanges(con, r.Changes)
	for _, change := range r.Accepted {
		con.printf("%-8s  %s", "accepted", change.Description())
	}
	for _, acceptance := range r.Unmatched {
		con.printf("%-8s  %s: %s", "unused", acceptance.Where, unmatchedMessage(acceptance))
	}
	for _, name := range r.Stale {
		con.printf("%-8s  %s", "stale", filepath.Join(r.Folder, name))
		for _, line := range r.diffs[name].Lines {
			con.printf("    %s", line)
		}
	}
	if r.NotCompared > 0 {
		con.printf("%s", r.notComparedMessage())
	}
	switch {
	case len(r.Stale) > 0:
		con.printf("%s", r.staleMessage())
	case len(r.Changes) > 0:
		r.printRemedies(con)
	case len(r.Accepted) > 0:
		con.printf("No drift but what %s accepts.", project.ConfigFile)
	case r.Compared:
		con.printf("No drift: the server, %s and the code agree.", project.CatalogFile)
	default:
		con.printf("The code is what %s generates.", project.CatalogFile)
	}
}

func (r *checkReport) printRemedies(con *console) {
	isInReplies := func(change introspect.Change) bool { return slices.Contains(r.inReplies, change) }
	if slices.ContainsFunc(r.Changes, func(change introspect.Change) bool { return !isInReplies(change) }) {
		con.printf("To take the changes in, generate from the server again.")
	}
	if slices.ContainsFunc(r.Changes, isInReplies) {
		con.printf(`To take in a change to a learned output, run "mcpgen learn" again.`)
	}
}

func (r *checkReport) staleMessage() string {
	return fmt.Sprintf(`The code is not what %s generates; run "mcpgen -o %s".`, project.CatalogFile, r.Folder)
}

func (r *checkReport) notComparedMessage() string {
	return fmt.Sprintf(`Did not compare %s with the server's replies; `+
		`"mcpgen check --learned" does, for read-only tools.`, count(r.NotCompared, "learned output"))
}

func unmatchedMessage(acceptance project.Acceptance) string {
	return fmt.Sprintf("the acceptance '%s' matches no change; remove or correct it", acceptance.Text)
}

// printChanges prints a line for each change and a total, or nothing if there are none.
func printChanges(con *console, changes []introspect.Change) {
	counts := map[introspect.Class]int{}
	for _, change := range changes {
		con.printf("%s", change)
		counts[change.Class]++
	}
	var totals []string
	for class := introspect.Breaking; class >= introspect.Docs; class-- {
		if counts[class] > 0 {
			totals = append(totals, fmt.Sprintf("%d %s", counts[class], class))
		}
	}
	if totals != nil {
		con.printf("%s: %s.", count(len(changes), "change"), strings.Join(totals, ", "))
	}
}

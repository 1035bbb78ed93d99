// Package docs holds the manual, and the tests that keep it true.
package docs

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	goBlock = regexp.MustCompile("(?ms)^ *```go\n(.*?)^ *```")
	link    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// notInAnchor is what GitHub drops from a heading to make its anchor.
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
	gap         = regexp.MustCompile(`(?m)^\s*// \.\.\.$`)
)

// repositoryFiles returns the text of each file that has one of the extensions.
func repositoryFiles(t *testing.T, extensions ...string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !slices.Contains(extensions, filepath.Ext(path)) {
			return err
		}
		text, err := os.ReadFile(path)
		files[path] = string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func withoutLayout(code string) string { return strings.Join(strings.Fields(code), " ") }

// quotes reports whether source holds the parts of block, in order.
func quotes(source, block string) bool {
	for _, part := range gap.Split(block, -1) {
		var found bool
		if _, source, found = strings.Cut(source, withoutLayout(part)); !found {
			return false
		}
	}
	return true
}

func TestGoCodeComesFromCodeThatRuns(t *testing.T) {
	var sources []string
	for _, text := range repositoryFiles(t, ".go", ".txtar") {
		sources = append(sources, withoutLayout(text))
	}
	var blocks int
	for page, text := range repositoryFiles(t, ".md") {
		for _, match := range goBlock.FindAllStringSubmatch(text, -1) {
			isRun := slices.Contains([]string{"README.md", "tutorial.md"}, filepath.Base(page))
			if isRun && strings.HasPrefix(match[1], "package main") {
				continue // interop/install runs these from the page itself
			}
			blocks++
			if !slices.ContainsFunc(sources, func(source string) bool { return quotes(source, match[1]) }) {
				t.Errorf("%s quotes code that is in no example or test:\n%s", page, match[1])
			}
		}
	}
	if blocks == 0 {
		t.Error("no Go code was found in the manual")
	}
}

func anchors(page string) []string {
	var all []string
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		anchor := notInAnchor.ReplaceAllString(strings.ToLower(match[1]), "")
		all = append(all, strings.ReplaceAll(anchor, " ", "-"))
	}
	return all
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages := repositoryFiles(t, ".md")
	for page, text := range pages {
		for _, match := range link.FindAllStringSubmatch(goBlock.ReplaceAllString(text, ""), -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
			}
		}
	}
}

// Package drifttest asks the Go compiler whether a change to a catalogue breaks
// the callers of its generated client.
package drifttest

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/internal/goapi"
	"github.com/mcpgen/mcpgen/introspect"
)

// An Upgrade is a catalogue before and after a change.
type Upgrade struct{ Before, After *introspect.Catalog }

// An Outcome is what an [Upgrade] does to old callers.
type Outcome struct {
	// Complaints holds the compiler's errors, a line each.
	Complaints string
	// Losses is what a comparison of the exports foresaw.
	Losses []goapi.Loss
}

// Compile generates the client of each upgrade's old catalogue, writes a
// caller that uses all of it, regenerates for the new catalogue, and compiles
// every caller in one build.
func Compile(t *testing.T, upgrades []Upgrade) []Outcome {
	t.Helper()
	here, err := os.Getwd()
	must(t, err)
	// An overlay gives the packages the same paths in every run, so the build cache serves them.
	scratch, overlay := t.TempDir(), map[string]string{}
	outcomes := make([]Outcome, len(upgrades))
	var packages []string
	for i, upgrade := range upgrades {
		dir := "upgrade" + strconv.Itoa(i)
		before, after := regenerate(t, upgrade)
		was, errBefore := goapi.Read(before)
		is, errAfter := goapi.Read(after)
		must(t, errors.Join(errBefore, errAfter))
		outcomes[i].Losses = was.Losses(is)
		for _, file := range append(after, codegen.File{Name: "old_caller.go", Content: callerOf(was)}) {
			backing := filepath.Join(scratch, dir+"-"+file.Name)
			must(t, os.WriteFile(backing, file.Content, 0o600))
			overlay[filepath.Join(here, dir, file.Name)] = backing
		}
		packages = append(packages, "./"+dir)
	}
	text, err := json.Marshal(map[string]any{"Replace": overlay})
	must(t, errors.Join(err, os.WriteFile(filepath.Join(scratch, "overlay.json"), text, 0o600)))

	build := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-N -l", "-overlay", filepath.Join(scratch, "overlay.json"))
	build.Args = append(build.Args, packages...)
	output, err := build.CombinedOutput()
	for line := range strings.Lines(string(output)) {
		if match := callerError.FindStringSubmatch(line); match != nil {
			i, _ := strconv.Atoi(match[1])
			outcomes[i].Complaints += match[2] + "\n"
		} else if line[0] != '#' && line[0] != '\t' {
			t.Fatalf("the build failed outside the callers: %v\n%s", err, output)
		}
	}
	if len(output) == 0 {
		must(t, err)
	}
	return outcomes
}

var callerError = regexp.MustCompile(`upgrade(\d+)\Wold_caller\.go:[\d:]+ (.*)`)

func regenerate(t *testing.T, upgrade Upgrade) (before, after []codegen.File) {
	t.Helper()
	var lock []byte
	generate := func(catalog *introspect.Catalog) (sources []codegen.File) {
		output, err := codegen.Generate(codegen.Input{Catalog: catalog, Config: codegen.Config{Package: "client", Fake: true}, Lock: lock})
		must(t, err)
		for _, file := range output.Files {
			if file.Name == codegen.LockFile {
				lock = file.Content
			} else {
				sources = append(sources, file)
			}
		}
		return sources
	}
	before = generate(upgrade.Before)
	return before, generate(upgrade.After)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

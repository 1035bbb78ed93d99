package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/codegen"
)

// generationFlags are the flags that shape the package, and that the lock remembers.
type generationFlags struct {
	codegen.Flags
	set *pflag.FlagSet
}

func addGenerationFlags(cmd *cobra.Command) *generationFlags {
	g := &generationFlags{set: cmd.Flags()}
	g.set.StringVar(&g.Package, "package", "", "the package's `NAME` (default: from the folder's)")
	g.set.StringSliceVar(&g.Include, "include", nil, "keep only the tools that match a `GLOB` (repeatable)")
	g.set.StringSliceVar(&g.Exclude, "exclude", nil, "leave out the tools that match a `GLOB` (repeatable)")
	g.set.StringVar(&g.TrimPrefix, "trim-prefix", "", "drop this `PREFIX` from tool names before making Go names")
	g.set.BoolVar(&g.Fake, "fake", false, "also write a typed Fake, for tests")
	return g
}

// apply sets the folder's flags, and returns those of the last run that it drops. A command line
// with a SOURCE is complete, so that a go:generate line alone decides its output. Any other amends
// the last run's.
func (g *generationFlags) apply(folder *project.Folder, complete bool) (dropped []string, err error) {
	next, file := &folder.Flags, folder.Config.Generate
	for _, flag := range []struct {
		name                    string
		remembered, likeTheFile bool
		take                    func()
	}{
		// The package's name is kept, like any other that was given.
		{"package", false, g.Package == file.Package, func() { next.Package = g.Package }},
		{"include", len(next.Include) > 0, sameGlobs(g.Include, file.Include), func() { next.Include = g.Include }},
		{"exclude", len(next.Exclude) > 0, sameGlobs(g.Exclude, file.Exclude), func() { next.Exclude = g.Exclude }},
		{"trim-prefix", next.TrimPrefix != "", g.TrimPrefix == file.TrimPrefix, func() { next.TrimPrefix = g.TrimPrefix }},
		{"fake", next.Fake, g.Fake == file.Fake, func() { next.Fake = g.Fake }},
	} {
		where := folder.Config.Where(strings.ReplaceAll(flag.name, "-", "_"))
		switch given := g.set.Changed(flag.name); {
		case given && where != "" && !flag.likeTheFile:
			return nil, fmt.Errorf("--%s contradicts %s; keep it in one place", flag.name, where)
		case given:
			flag.take()
		case complete && flag.remembered && where == "":
			flag.take()
			dropped = append(dropped, "--"+flag.name)
		}
	}
	return dropped, nil
}

func sameGlobs(globs []string, patterns []codegen.Pattern) bool {
	return slices.EqualFunc(globs, patterns, func(glob string, p codegen.Pattern) bool { return glob == p.Glob })
}

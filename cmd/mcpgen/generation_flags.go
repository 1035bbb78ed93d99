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
	g.set.BoolVar(&g.ReadOnly, "read-only", false, "keep only the tools that the server marks read-only")
	g.set.StringVar(&g.TrimPrefix, "trim-prefix", "", "drop this `PREFIX` from tool names before making Go names")
	g.set.BoolVar(&g.Fake, "fake", false, "also write a typed Fake, for tests")
	return g
}

// A rememberedFlag is one generation flag, as this run, the last run and mcpgen.yaml have it.
type rememberedFlag struct {
	name string
	// wasSet says that the last run had the flag, and matchesConfig that mcpgen.yaml has this run's value.
	wasSet, matchesConfig bool
	// take gives the folder this run's value.
	take func()
}

// apply sets the folder's flags, and returns those of the last run that it drops. A command line
// with a SOURCE is complete, so that a go:generate line alone decides its output. Any other amends
// the last run's.
func (g *generationFlags) apply(folder *project.Folder, complete bool) (dropped []string, err error) {
	kept, file := &folder.Flags, folder.Config.Generate
	for _, flag := range []rememberedFlag{
		// The package's name is never dropped, like any other Go name.
		{"package", false, g.Package == file.Package, func() { kept.Package = g.Package }},
		{"include", len(kept.Include) > 0, sameGlobs(g.Include, file.Include), func() { kept.Include = g.Include }},
		{"exclude", len(kept.Exclude) > 0, sameGlobs(g.Exclude, file.Exclude), func() { kept.Exclude = g.Exclude }},
		{"read-only", kept.ReadOnly, g.ReadOnly == file.ReadOnly, func() { kept.ReadOnly = g.ReadOnly }},
		{"trim-prefix", kept.TrimPrefix != "", g.TrimPrefix == file.TrimPrefix, func() {
			kept.TrimPrefix = g.TrimPrefix
		}},
		{"fake", kept.Fake, g.Fake == file.Fake, func() { kept.Fake = g.Fake }},
	} {
		given := g.set.Changed(flag.name)
		inConfig := folder.Config.Where(strings.ReplaceAll(flag.name, "-", "_"))
		switch {
		case given && inConfig != "" && !flag.matchesConfig:
			return nil, fmt.Errorf("--%s contradicts %s; keep it in one place", flag.name, inConfig)
		case given:
			flag.take()
		case complete && flag.wasSet && inConfig == "":
			flag.take()
			dropped = append(dropped, "--"+flag.name)
		}
	}
	return dropped, nil
}

func sameGlobs(globs []string, patterns []codegen.Pattern) bool {
	return slices.EqualFunc(globs, patterns, func(glob string, p codegen.Pattern) bool { return glob == p.Glob })
}

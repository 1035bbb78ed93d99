package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/internal/project"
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
	next := &folder.Flags
	for _, flag := range []struct {
		name       string
		remembered bool
		take       func()
	}{
		{"package", false, func() { next.Package = g.Package }}, // kept like any name that was given
		{"include", len(next.Include) > 0, func() { next.Include = g.Include }},
		{"exclude", len(next.Exclude) > 0, func() { next.Exclude = g.Exclude }},
		{"trim-prefix", next.TrimPrefix != "", func() { next.TrimPrefix = g.TrimPrefix }},
		{"fake", next.Fake, func() { next.Fake = g.Fake }},
	} {
		where := folder.Config.Where(strings.ReplaceAll(flag.name, "-", "_"))
		switch given := g.set.Changed(flag.name); {
		case given && where != "":
			return nil, fmt.Errorf("--%s is also set at %s; keep it in one place", flag.name, where)
		case given:
			flag.take()
		case complete && flag.remembered && where == "":
			flag.take()
			dropped = append(dropped, "--"+flag.name)
		}
	}
	return dropped, nil
}

package project

import (
	"cmp"
	"fmt"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/mcpgen/mcpgen/codegen"
)

// Where returns the position of a top-level key, such as "client/mcpgen.yaml:3", or "" if the
// file does not set it.
func (c *Config) Where(key string) string { return c.where[key] }

// settings merges mcpgen.yaml with the flags, and returns too the flags that are still in force.
func (f *Folder) settings(sources sources) (codegen.Config, codegen.Flags, error) {
	config := f.Config.Generate
	var flags codegen.Flags
	if f.Config.Where("include") == "" {
		flags.Include, config.Include = f.Flags.Include, patterns(f.Flags.Include, "--include")
	}
	if f.Config.Where("exclude") == "" {
		flags.Exclude, config.Exclude = f.Flags.Exclude, patterns(f.Flags.Exclude, "--exclude")
	}
	config.TrimPrefixWhere = cmp.Or(f.Config.Where("trim_prefix"), "--trim-prefix")
	if f.Config.Where("trim_prefix") == "" {
		flags.TrimPrefix, config.TrimPrefix = f.Flags.TrimPrefix, f.Flags.TrimPrefix
	}
	if f.Config.Where("fake") == "" {
		flags.Fake, config.Fake = f.Flags.Fake, f.Flags.Fake
	}
	if f.Config.Where("read_only") == "" {
		flags.ReadOnly, config.ReadOnly = f.Flags.ReadOnly, f.Flags.ReadOnly
	}
	config.Package = cmp.Or(config.Package, f.Flags.Package, sources.userPackage, packageName(f.Dir))
	flags.Package = config.Package

	setting := cmp.Or(f.Config.Where("package"), "--package")
	switch {
	case config.Package == "":
		return config, flags, fmt.Errorf("the name of %s makes no Go package name; choose one with --package", f.Dir)
	case !isPackageName(config.Package):
		return config, flags, fmt.Errorf("%s: %q is not a Go package name; use letters and digits, as in client",
			setting, config.Package)
	case sources.userPackage != "" && sources.userPackage != config.Package:
		return config, flags, fmt.Errorf("%s is in package %s, and the client in package %s; "+
			"make them agree (%s), or give -o another folder",
			f.Path(sources.userFile), sources.userPackage, config.Package, setting)
	}
	return config, flags, nil
}

func patterns(globs []string, flag string) []codegen.Pattern {
	var patterns []codegen.Pattern
	for _, glob := range globs {
		patterns = append(patterns, codegen.Pattern{Glob: glob, Where: flag})
	}
	return patterns
}

var (
	notInPackageName = regexp.MustCompile(`^[^\pL]+|[^\pL\p{Nd}]+`)
	majorVersion     = regexp.MustCompile(`^v\d+$`)
)

// packageName makes one from a folder's name, so that "my-server" and "my-server/v2" give myserver.
// It returns "" if nothing usable is left.
func packageName(dir string) string {
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	if majorVersion.MatchString(filepath.Base(dir)) {
		dir = filepath.Dir(dir)
	}
	name := notInPackageName.ReplaceAllString(strings.ToLower(filepath.Base(dir)), "")
	if !isPackageName(name) || name == "main" {
		return ""
	}
	return name
}

var notInFolderName = regexp.MustCompile(`[^a-z0-9]+`)

// FolderName makes the name of a client's folder from a server's, such as bravesearch from
// "Brave Search". It is also a Go package name, and valid in an import path.
func FolderName(server string) string {
	name := notInFolderName.ReplaceAllString(strings.ToLower(server), "")
	isReserved := slices.Contains([]string{"main", "internal", "vendor", "testdata"}, name)
	if isReserved || majorVersion.MatchString(name) || !isPackageName(name) || module.CheckImportPath(name) != nil {
		return "mcp" + name
	}
	return name
}

func isPackageName(name string) bool { return token.IsIdentifier(name) && name != "_" }

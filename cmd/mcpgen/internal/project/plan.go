package project

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/introspect"
)

// A Plan is a generated package that is not yet on disk.
type Plan struct {
	*codegen.Output
	// Config holds the settings that were used.
	Config codegen.Config
	// Changes lists the files that differ from the folder's, by name. Line ends are no difference.
	Changes []Change

	dir string
}

// Commit makes the changes, or on failure leaves the folder as it was. The plan must have been made
// in the same [Folder.InTurn].
func (p *Plan) Commit() error { return commit(p.dir, p.Changes) }

// Plan generates the package for a catalogue that is to replace the saved one, or for the saved one
// if catalog is nil. It writes nothing, and fails if a file that mcpgen did not write is in the way.
func (f *Folder) Plan(ctx context.Context, catalog *introspect.Catalog) (*Plan, error) {
	if err := f.checkImportable(); err != nil {
		return nil, err
	}
	sources, err := f.readSources()
	if err != nil {
		return nil, err
	}
	config, flags, err := f.settings(sources)
	if err != nil {
		return nil, err
	}
	bindings := slices.Concat(config.Bindings, config.OutputBindings)
	if err := checkBindings(ctx, f.Dir, sources, bindings); err != nil {
		return nil, err
	}
	if err := loadBoundTypes(ctx, f.Dir, &config); err != nil {
		return nil, err
	}
	files, err := f.dataFiles(catalog, sources)
	if err != nil {
		return nil, err
	}
	if catalog == nil {
		catalog, err = f.Catalog()
		if err != nil {
			return nil, err
		}
	}
	input := f.input(catalog, config)
	input.Flags = flags
	output, err := codegen.Generate(input)
	if err != nil {
		return nil, err
	}
	if config.ReadOnly && len(output.Tools) == 0 && len(catalog.Tools) > 0 {
		return nil, fmt.Errorf("%s: no tool is left, since the server marks none of them read-only; "+
			"choose the tools with --include instead", cmp.Or(f.Config.Where("read_only"), "--read-only"))
	}
	changes, err := f.changes(append(files, output.Files...), sources)
	return &Plan{Output: output, Config: config, Changes: changes, dir: f.Dir}, err
}

// dataFiles returns the new catalog.json and outputs.json, where they are to be written.
func (f *Folder) dataFiles(catalog *introspect.Catalog, sources sources) ([]codegen.File, error) {
	files, err := f.outputsFile()
	if err != nil || catalog == nil {
		return files, err
	}
	data, err := catalog.Marshal()
	if err != nil {
		return nil, err
	}
	// JSON has no place for a mark, so the catalogue is mcpgen's if the folder is.
	if f.HasCatalog() && f.lock == nil && len(sources.generated) == 0 {
		if saved, err := f.Catalog(); err == nil {
			if same, _ := saved.Marshal(); bytes.Equal(same, data) {
				return files, nil
			}
		}
		return nil, f.inTheWay(CatalogFile)
	}
	return append(files, codegen.File{Name: CatalogFile, Content: data}), nil
}

func (f *Folder) changes(files []codegen.File, sources sources) ([]Change, error) {
	var changes []Change
	wanted := map[string]bool{}
	for _, file := range files {
		wanted[file.Name] = true
		isUsersSource := strings.HasSuffix(file.Name, ".go") && !sources.generated[file.Name]
		info, err := os.Lstat(f.Path(file.Name))
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return nil, unwritable(f.Dir, err)
		case !info.Mode().IsRegular(), isUsersSource:
			return nil, f.inTheWay(file.Name)
		}
		old, _ := f.read(file.Name) // a file that is not text is replaced
		if !bytes.Equal(old, file.Content) {
			changes = append(changes, Change{Name: file.Name, Data: file.Content})
		}
	}
	for name := range sources.generated {
		if !wanted[name] {
			changes = append(changes, Change{Name: name})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Name, b.Name) })
	return changes, nil
}

func (f *Folder) inTheWay(name string) error {
	return fmt.Errorf("%s was not written by mcpgen, which needs that name; rename it, or give -o another folder",
		f.Path(name))
}

// Package project is a client package's folder: it reads the files that the user and earlier runs
// left there, works out what generation would change, and makes those changes all or not at all.
package project

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/internal/textfile"
	"github.com/mcpgen/mcpgen/introspect"
)

// The files of a folder, beside the Go files and the lock.
const (
	CatalogFile = "catalog.json"
	ConfigFile  = "mcpgen.yaml"
	OutputsFile = "outputs.json"

	misspelledConfigFile = "mcpgen.yml"
)

// A Folder is an output folder, which need not exist yet. Change it only within [Folder.InTurn].
type Folder struct {
	Dir    string
	Config Config
	// Flags are the generation flags. They start as those of the last run, and yield to Config.
	Flags codegen.Flags
	// Catalog returns the saved catalogue.
	Catalog func() (*introspect.Catalog, error)
	learned

	lock []byte
}

// Open reads the configuration, the lock and the learned outputs in dir, each if it is there. If a
// run was killed while it wrote, Open first puts the folder back as that run found it.
func Open(dir string) (*Folder, error) {
	info, err := os.Stat(dir)
	isFile := err == nil && !info.IsDir()
	if isFile || errors.Is(err, syscall.ENOTDIR) {
		return nil, fmt.Errorf("cannot write to %s: a file is in the way; give -o a folder", dir)
	}
	restore(dir)
	f := &Folder{Dir: dir}
	if err := f.load(); err != nil {
		return nil, err
	}
	return f, nil
}

// load forgets all that f holds, and reads it from the disk.
func (f *Folder) load() error {
	*f = Folder{Dir: f.Dir}
	f.Catalog = sync.OnceValues(f.readCatalog)
	if f.has(misspelledConfigFile) && !f.has(ConfigFile) {
		return fmt.Errorf("%s would be ignored; rename it to %s", f.Path(misspelledConfigFile), ConfigFile)
	}
	text, err := f.read(ConfigFile)
	if err != nil {
		return err
	}
	f.Config, err = parseConfig(f.Path(ConfigFile), text)
	if err != nil {
		return err
	}
	f.lock, err = f.readStored(codegen.LockFile)
	if err != nil {
		return err
	}
	f.Flags, err = codegen.ReadFlags(f.lock)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Dir, err)
	}
	_, err = f.readOutputs()
	return err
}

// Path returns the path of a file in the folder.
func (f *Folder) Path(name string) string { return filepath.Join(f.Dir, name) }

// HasCatalog reports whether there is a saved catalogue.
func (f *Folder) HasCatalog() bool { return f.has(CatalogFile) }

// readStored refuses an empty file, as a full disk leaves one. Taking it for none would drop
// filters, names or types without a word.
func (f *Folder) readStored(name string) ([]byte, error) {
	text, err := f.read(name)
	if err == nil && len(bytes.TrimSpace(text)) == 0 && f.has(name) {
		return nil, fmt.Errorf("%s is empty; restore it, or delete it to do without what it held", f.Path(name))
	}
	return text, err
}

func (f *Folder) has(name string) bool {
	_, err := os.Lstat(f.Path(name))
	return err == nil
}

// read returns nil for a file that is not there. A broken link is an error, or the run would go on
// without the settings that it stands for.
func (f *Folder) read(name string) ([]byte, error) {
	text, err := textfile.Read(f.Path(name))
	if !errors.Is(err, fs.ErrNotExist) {
		return text, err
	}
	if target, err := os.Readlink(f.Path(name)); err == nil {
		return nil, fmt.Errorf("%s is a link to %s, which does not exist; repair or remove it", f.Path(name), target)
	}
	return nil, nil
}

func (f *Folder) readCatalog() (*introspect.Catalog, error) {
	if !f.HasCatalog() {
		return nil, fmt.Errorf("%s has no %s yet; generate it from a server, "+
			"with --url URL, --mcp-config FILE, or -- and the server's command", f.Dir, CatalogFile)
	}
	return ReadCatalog(f.Path(CatalogFile))
}

// ReadCatalog reads a catalogue file. Its errors name the file and the remedy.
func ReadCatalog(path string) (*introspect.Catalog, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the catalogue: %w", err)
	}
	catalog, err := introspect.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; repair the file, or get it from the server again", path, err)
	}
	return catalog, nil
}

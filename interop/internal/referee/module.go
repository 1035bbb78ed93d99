package referee

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// Module is a Go module named "scratch" outside the checkout. It uses mcpgen
// through a replace directive, and may import whatever interop requires.
type Module struct {
	// Dir is the module's folder.
	Dir string
	// Env holds NAME=VALUE settings added for the commands run in the module.
	Env []string
}

// InitModule makes the empty folder dir a scratch module.
func InitModule(dir string) (*Module, error) {
	root, err := FindRoot()
	if err != nil {
		return nil, err
	}
	m := &Module{Dir: dir}
	for name, sources := range map[string][]string{
		"go.mod": {"interop/go.mod"},
		"go.sum": {"interop/go.sum", "go.sum"},
	} {
		var joined []byte
		for _, source := range sources {
			data, err := os.ReadFile(filepath.Join(root, source))
			if err != nil {
				return nil, err
			}
			joined = append(joined, data...)
		}
		if err := m.Write(name, joined); err != nil {
			return nil, err
		}
	}
	_, err = m.Run("go", "mod", "edit", "-module=scratch", "-replace="+modulePath+"="+root)
	return m, err
}

// NewModule returns a scratch module that is removed when the test ends.
func NewModule(tb testing.TB) *Module {
	tb.Helper()
	return must(tb, func() (*Module, error) { return InitModule(tb.TempDir()) })
}

// Write writes a file by its path in the module, and makes its folder.
func (m *Module) Write(name string, data []byte) error {
	path := filepath.Join(m.Dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// Run runs a command in the module and returns its stdout. An error wraps the
// [*exec.ExitError] and quotes both streams.
func (m *Module) Run(argv ...string) (string, error) {
	// With -mod=mod, an import that only the root module requires is added to go.mod.
	env := slices.Concat([]string{"GOWORK=off", "GOFLAGS=-mod=mod -buildvcs=false"}, m.Env)
	return output(m.Dir, env, argv...)
}

// Go runs the go command in the module and returns its stdout. A failure ends the test.
func (m *Module) Go(tb testing.TB, args ...string) string {
	tb.Helper()
	return must(tb, func() (string, error) { return m.Run(append([]string{"go"}, args...)...) })
}

// Mcpgen runs the mcpgen command in the module and returns its stdout. A failure ends the test.
func (m *Module) Mcpgen(tb testing.TB, args ...string) string {
	tb.Helper()
	argv := append([]string{Mcpgen(tb)}, args...)
	return must(tb, func() (string, error) { return m.Run(argv...) })
}

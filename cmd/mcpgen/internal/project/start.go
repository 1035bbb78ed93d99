package project

import (
	"context"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/templates"
)

// CheckCanStart fails if the folder has an mcpgen.yaml, or could not hold a client.
func (f *Folder) CheckCanStart() error {
	if f.has(ConfigFile) {
		return fmt.Errorf("%s exists already; edit it, or delete it to start again", f.Path(ConfigFile))
	}
	return f.checkImportable()
}

// StartConfig writes an mcpgen.yaml that holds server, which may be nil, and flags, with an
// example of every other setting.
func (f *Folder) StartConfig(ctx context.Context, server *Server, flags codegen.Flags) error {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := encoder.Encode(struct {
		Server     *Server  `yaml:"server,omitempty"`
		Package    string   `yaml:"package,omitempty"`
		Include    []string `yaml:"include,omitempty,flow"`
		Exclude    []string `yaml:"exclude,omitempty,flow"`
		TrimPrefix string   `yaml:"trim_prefix,omitempty"`
		ReadOnly   bool     `yaml:"read_only,omitempty"`
		Fake       bool     `yaml:"fake,omitempty"`
	}{server, flags.Package, flags.Include, flags.Exclude, flags.TrimPrefix, flags.ReadOnly, flags.Fake})
	if err != nil {
		return err
	}
	settings := strings.TrimPrefix(text.String()+"\n", "{}\n\n")
	return f.InTurn(ctx, func() error {
		if err := f.CheckCanStart(); err != nil {
			return err
		}
		return commit(f.Dir, []Change{{Name: ConfigFile, Data: []byte(settings + templates.StarterConfig)}})
	})
}

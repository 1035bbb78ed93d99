package codegen

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/codegen/internal/emit"
	"github.com/mcpgen/mcpgen/codegen/internal/lock"
	"github.com/mcpgen/mcpgen/codegen/internal/model"
	"github.com/mcpgen/mcpgen/codegen/internal/names"
	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
)

// Generate returns the client for a catalogue. It fails only on a bad Config
// or Lock: whatever is wrong with the catalogue becomes a [Diagnostic].
func Generate(in Input) (*Output, error) {
	settings, err := newSettings(in.Config)
	if err != nil {
		return nil, err
	}
	locked, err := lock.Parse(in.Lock)
	if err != nil {
		return nil, err
	}
	g := generator{Input: in, settings: settings, out: &Output{}}
	pkg, err := g.model(cmp.Or(in.Catalog, &introspect.Catalog{}).Sorted())
	if err != nil {
		return nil, err
	}
	bound, local := settings.boundTypes()
	if err := names.Assign(pkg, locked, local); err != nil {
		return nil, err
	}
	files, err := emit.Files(pkg, bound)
	if err != nil {
		return nil, err
	}
	g.summarise(pkg, locked)
	lockFile, err := locked.Marshal()
	if err != nil {
		return nil, err
	}
	g.out.Files = append(each(files, func(f emit.File) File { return File(f) }), File{Name: LockFile, Content: lockFile})
	slices.SortFunc(g.out.Files, func(a, b File) int { return cmp.Compare(a.Name, b.Name) })
	return g.out, nil
}

type generator struct {
	Input
	settings *settings
	out      *Output
}

func (g *generator) warn(kind, name, message string) {
	g.out.Diagnostics = append(g.out.Diagnostics, Diagnostic{Kind: kind, Name: name, Message: message})
}

// distinct drops, from a sorted listing, what has no name and all but the first of each name.
func distinct[T any](g *generator, kind string, listing []T, name func(T) string) []T {
	var kept []T
	for i, entry := range listing {
		switch {
		case name(entry) == "":
			g.warn(kind, "", "it cannot be asked for without a name, so it is left out. Name it on the server.")
		case i > 0 && name(listing[i-1]) == name(entry):
			g.warn(kind, name(entry), "it is listed twice, in different ways; using the one whose JSON sorts first. Remove one on the server.")
		default:
			kept = append(kept, entry)
		}
	}
	return kept
}

func (g *generator) model(c *introspect.Catalog) (*model.Package, error) {
	pkg := &model.Package{Name: g.Config.Package, Server: cmp.Or(c.ServerInfo.Title, c.ServerInfo.Name), Fake: g.Config.Fake}
	var errs []error
	pkg.Tools, errs = g.tools(c.Tools)
	for _, r := range distinct(g, "resource", c.Resources, func(r runtime.Resource) string { return r.URI }) {
		pkg.Resources = append(pkg.Resources, model.NewResource(r))
		g.out.Resources++
	}
	for _, r := range distinct(g, "resource template", c.ResourceTemplates, func(r runtime.ResourceTemplate) string { return r.URITemplate }) {
		m, err := model.NewResourceTemplate(r)
		if err != nil {
			g.warn("resource template", r.URITemplate, err.Error()+", so it has no method. Correct it on the server, or use Session.ReadResource.")
			continue
		}
		pkg.Resources = append(pkg.Resources, m)
		g.out.ResourceTemplates++
	}
	for _, m := range pkg.Resources {
		m.Rename = cmp.Or(g.settings.choice("resource:"+m.ID), g.settings.choice("resource:"+m.Label))
	}
	for _, p := range distinct(g, "prompt", c.Prompts, func(p runtime.Prompt) string { return p.Name }) {
		m := model.NewPrompt(p)
		m.Rename = g.settings.choice("prompt:" + p.Name)
		pkg.Prompts = append(pkg.Prompts, m)
		g.out.Prompts++
	}
	return pkg, errors.Join(append(errs, g.settings.unused())...)
}

func (g *generator) tools(listing []runtime.Tool) (tools []*model.Tool, errs []error) {
	unclaimed := maps.Clone(g.Outputs)
	listing = slices.DeleteFunc(listing, func(t runtime.Tool) bool {
		delete(unclaimed, t.Name)
		return !g.settings.keeps(t.Name)
	})
	byName, trimmed := map[string]*model.Tool{}, false
	for _, definition := range distinct(g, "tool", listing, func(t runtime.Tool) string { return t.Name }) {
		t, remarks := model.NewTool(definition, g.Outputs[definition.Name], g.settings)
		if label, ok := strings.CutPrefix(t.ID, g.Config.TrimPrefix); ok && strings.Trim(label, "_-./: ") != "" {
			t.Label, trimmed = label, true
		}
		t.Rename = g.settings.choice(t.ID)
		tools, byName[t.ID] = append(tools, t), t
		for _, r := range remarks {
			g.out.Diagnostics = append(g.out.Diagnostics, Diagnostic{Notice: r.Notice, Kind: "tool", Name: t.ID, Pointer: r.Pointer, Message: r.Message})
		}
	}
	if g.Config.TrimPrefix != "" && !trimmed && len(tools) > 0 {
		errs = append(errs, fmt.Errorf("%s: no tool's name starts with the prefix to trim, %q; mcpgen inspect lists their names",
			cmp.Or(g.Config.TrimPrefixWhere, "--trim-prefix"), g.Config.TrimPrefix))
	}
	for _, name := range slices.Sorted(maps.Keys(unclaimed)) {
		g.out.Diagnostics = append(g.out.Diagnostics, Diagnostic{
			Notice: true, Kind: "tool", Name: name, Message: "outputs.json has its schema, but the server does not list it. You can delete it there.",
		})
	}
	for _, p := range g.Config.Paginate {
		if t := byName[p.Tool]; t == nil {
			errs = append(errs, fmt.Errorf("%s: no tool %q is generated; mcpgen inspect lists their names", p.Where, p.Tool))
		} else if err := t.Paginate(p.Argument, p.Next, p.Items, p.More); err != nil {
			errs = append(errs, fmt.Errorf("%s: cannot paginate tool %q: %w", p.Where, p.Tool, err))
		}
	}
	return tools, errs
}

// summarise notes what was generated, in the output and for the next run.
func (g *generator) summarise(pkg *model.Package, locked *lock.Lock) {
	for _, t := range pkg.Tools {
		tool := Tool{Name: t.ID, Method: t.Name, Params: t.Params.Name, Result: t.ResultName}
		if t.Output != nil {
			tool.Output = t.OutputName
		}
		g.out.Tools = append(g.out.Tools, tool)
	}
	current := slices.Sorted(slices.Values(each(pkg.Resources, func(m *model.Method) string { return m.Name })))
	for _, name := range locked.Resources {
		if _, found := slices.BinarySearch(current, name); !found {
			g.out.RemovedResources = append(g.out.RemovedResources, name)
		}
	}
	locked.Resources, locked.Flags = current, g.Flags
}

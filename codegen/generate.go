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
	settings.learned = in.Outputs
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
	namer := names.New(pkg, locked, local)
	past, err := namer.NameMembers()
	if err != nil {
		return nil, err
	}
	classes := model.Reconcile(past)
	if err := namer.NameTypes(classes); err != nil {
		return nil, err
	}
	model.BypassAliases(pkg)

	files, err := emit.Files(pkg, bound)
	if err != nil {
		return nil, err
	}
	g.out.summarise(pkg)
	locked.Flags = in.Flags
	lockFile, err := locked.Marshal()
	if err != nil {
		return nil, err
	}
	g.out.Files = each(files, func(f emit.File) File { return File(f) })
	g.out.Files = append(g.out.Files, File{Name: LockFile, Content: lockFile})
	slices.SortFunc(g.out.Files, func(a, b File) int { return cmp.Compare(a.Name, b.Name) })
	return g.out, nil
}

type generator struct {
	Input
	settings *settings
	out      *Output
	errs     []error // of the settings
}

func (g *generator) warn(kind, name, message string) {
	g.out.Diagnostics = append(g.out.Diagnostics, Diagnostic{Kind: kind, Name: name, Message: message})
}

func (g *generator) remark(r model.Remark) {
	g.out.Diagnostics = append(g.out.Diagnostics, Diagnostic{
		Notice: r.Notice, Kind: "tool", Name: r.Subject, Pointer: r.Pointer, Message: r.Message,
	})
}

func (g *generator) failf(format string, args ...any) {
	g.errs = append(g.errs, fmt.Errorf(format, args...))
}

// distinct drops, from a sorted listing, what has no name and all but the first of each name.
func distinct[T any](g *generator, kind string, listing []T, name func(T) string) []T {
	var kept []T
	for i, entry := range listing {
		switch {
		case name(entry) == "":
			g.warn(kind, "", "it cannot be asked for without a name, so it is left out. Name it on the server.")
		case i > 0 && name(listing[i-1]) == name(entry):
			g.warn(kind, name(entry), "it is listed twice, in different ways; using the one whose JSON sorts first. "+
				"Remove one on the server.")
		default:
			kept = append(kept, entry)
		}
	}
	return kept
}

func (g *generator) model(c *introspect.Catalog) (*model.Package, error) {
	pkg := &model.Package{
		Name:   g.Config.Package,
		Server: cmp.Or(c.ServerInfo.Title, c.ServerInfo.Name),
		Fake:   g.Config.Fake,

		Instructions:    c.Instructions,
		ProtocolVersion: c.ProtocolVersion,
	}
	pkg.Tools = g.tools(c.Tools)
	g.trimPrefix(pkg.Tools)
	g.noteUnlisted(pkg, c.Tools)
	g.paginate(pkg)
	pkg.Resources = g.resources(c)
	for _, t := range pkg.Callables() {
		t.Rename = g.settings.choice(t.ID)
	}
	for _, p := range distinct(g, "prompt", c.Prompts, func(p runtime.Prompt) string { return p.Name }) {
		m := model.NewPrompt(p)
		m.Rename = g.settings.choice("prompt:" + p.Name)
		pkg.Prompts = append(pkg.Prompts, m)
		g.out.Prompts++
	}
	return pkg, errors.Join(append(g.errs, g.settings.unused())...)
}

func (g *generator) tools(listing []runtime.Tool) []*model.Tool {
	kept := slices.DeleteFunc(slices.Clone(listing), func(t runtime.Tool) bool { return !g.settings.keeps(t) })
	var tools []*model.Tool
	for _, definition := range distinct(g, "tool", kept, func(t runtime.Tool) string { return t.Name }) {
		selector, err := g.settings.selector(definition)
		if err != nil {
			g.errs = append(g.errs, err)
		}
		t, remarks := model.NewTool(definition, selector, g.settings)
		tools = append(tools, t)
		for _, r := range remarks {
			g.remark(r)
		}
	}
	return tools
}

func (g *generator) trimPrefix(tools []*model.Tool) {
	prefix := g.Config.TrimPrefix
	trimmed := false
	for _, t := range tools {
		label, hasPrefix := strings.CutPrefix(t.ID, prefix)
		if hasPrefix && strings.Trim(label, "_-./: ") != "" {
			t.Label, trimmed = label, true
		}
	}
	if prefix != "" && !trimmed && len(tools) > 0 {
		g.failf("%s: no tool's name starts with the prefix to trim, %q; mcpgen inspect lists their names",
			cmp.Or(g.Config.TrimPrefixWhere, "--trim-prefix"), prefix)
	}
}

// noteUnlisted reports each learned schema that belongs to no tool or operation of the server.
func (g *generator) noteUnlisted(pkg *model.Package, listing []runtime.Tool) {
	unlisted := maps.Clone(g.Outputs)
	for _, t := range pkg.Callables() {
		delete(unlisted, t.ID)
	}
	for _, t := range listing {
		if len(unlisted) == 0 {
			return
		}
		delete(unlisted, t.Name)
		// Operations that the settings leave out are still the server's.
		for _, op := range slices.Concat(g.Config.Operations(t), Config{}.Operations(t)) {
			delete(unlisted, op.Key)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(unlisted)) {
		g.remark(model.Remark{
			Notice: true, Subject: key,
			Message: "outputs.json has its schema, but the server does not list it. You can delete it there.",
		})
	}
}

func (g *generator) paginate(pkg *model.Package) {
	byKey := map[string]*model.Tool{}
	for _, t := range pkg.Callables() {
		byKey[t.ID] = t
	}
	for _, p := range g.Config.Paginate {
		t := byKey[p.Tool]
		if t == nil {
			g.failf("%s: no tool %q is generated; mcpgen inspect lists their names, and an operation is TOOL:VALUE",
				p.Where, p.Tool)
			continue
		}
		pages := model.Pages{Argument: p.Argument, Next: p.Next, Items: p.Items, More: p.More, First: p.First}
		if err := t.Paginate(pages, g.Config.BoundTypes); err != nil {
			g.failf("%s: cannot paginate tool %q: %w", p.Where, p.Tool, err)
		}
	}
}

func (g *generator) resources(c *introspect.Catalog) []*model.Method {
	var methods []*model.Method
	for _, r := range distinct(g, "resource", c.Resources, func(r runtime.Resource) string { return r.URI }) {
		methods = append(methods, model.NewResource(r))
		g.out.Resources++
	}
	template := func(r runtime.ResourceTemplate) string { return r.URITemplate }
	for _, r := range distinct(g, "resource template", c.ResourceTemplates, template) {
		m, err := model.NewResourceTemplate(r)
		if err != nil {
			g.warn("resource template", r.URITemplate,
				err.Error()+", so it has no method. Correct it on the server, or use Session.ReadResource.")
			continue
		}
		methods = append(methods, m)
		g.out.ResourceTemplates++
	}
	for _, m := range methods {
		m.Rename = cmp.Or(g.settings.choice("resource:"+m.ID), g.settings.choice("resource:"+m.Label))
	}
	return methods
}

package judge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/goapi"
	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/internal/drift"
	"github.com/mcpgen/mcpgen/internal/drift/listing"
	"github.com/mcpgen/mcpgen/introspect"
)

// An entry is a tool, prompt, resource or template.
type entry struct{ kind, name string }

// A client is a generated package, as far as its callers can see it.
type client struct {
	api     goapi.API
	methods []codegen.Method
	// methodsOf holds an entry's method, and those of its operations.
	methodsOf map[entry][]codegen.Method
	// sent holds the types of which arguments are made, and decoded those that results are decoded into.
	sent, decoded map[string]bool
	// roots is filled in by siteOf.
	roots map[entry]entryRoots
}

type entryRoots struct{ params, result *goapi.Place }

func generate(in codegen.Input, catalog *introspect.Catalog) (*client, error) {
	in.Catalog = catalog
	output, err := codegen.Generate(in)
	if err != nil {
		return nil, err
	}
	api, err := goapi.Read(output.Files)
	if err != nil {
		return nil, err
	}
	c := &client{
		api: api, methods: output.Methods, methodsOf: map[entry][]codegen.Method{},
		sent: map[string]bool{}, decoded: map[string]bool{}, roots: map[entry]entryRoots{},
	}
	for _, method := range c.methods {
		key := entry{method.Kind, method.Name}
		c.methodsOf[key] = append(c.methodsOf[key], method)
		params, result := c.typesOf(method)
		api.Walk(params, c.sent, func(string, []string) {})
		api.Walk(result, c.decoded, func(string, []string) {})
	}
	return c, nil
}

// typesOf returns the generated types that a method takes and returns, where it has them.
func (c *client) typesOf(method codegen.Method) (params, result string) {
	types := append(c.api.TypesIn(method.Go), "", "")
	return types[0], types[1]
}

// A site is what a finding is about in the client. Its places are empty under a type that the user has
// bound, and nil if the finding is about a whole entry.
type site struct {
	entry entry
	// place is the value that the finding's path names, and holder the object that has it as member.
	holder, place *goapi.Place
	member        string
}

// siteOf follows a finding's path through the client.
func (c *client) siteOf(f listing.Change) site {
	s := site{entry: entry{f.Kind, f.Name}}
	if f.Members == nil {
		return s
	}
	roots, ok := c.roots[s.entry]
	if !ok {
		var allParams, allResults []string
		for _, method := range c.methodsOf[s.entry] {
			params, result := c.typesOf(method)
			allParams, allResults = append(allParams, params), append(allResults, result)
		}
		roots = entryRoots{c.api.PlaceOf(allParams...), c.api.PlaceOf(allResults...)}
		c.roots[s.entry] = roots
	}
	// The output is a member of the Result type, but the input is the Params type itself.
	members := f.Members
	s.place = roots.result
	if members[0] == drift.InputRoot {
		members = members[1:]
		s.place = roots.params
	}
	for _, member := range members {
		s.holder, s.place, s.member = s.place, s.place.Member(member), member
	}
	return s
}

// movesValues reports whether a value of a result comes to be decoded elsewhere than before: into
// another variant of a union, or no longer into Extra.
func (c *client) movesValues(f listing.Change) bool {
	s := c.siteOf(f)
	switch {
	case !f.Shifts || s.place == nil:
		return false
	case f.Class == drift.Additive: // a member was added
		readsIntoExtra := func(name string) bool { return c.decoded[name] && c.api[name].Extra != "" }
		return slices.ContainsFunc(s.holder.Types, readsIntoExtra)
	}
	// An input's union counts if a result shares its type.
	return slices.ContainsFunc(s.place.Types, func(name string) bool {
		fields := c.api[name].Fields
		hasVariants := len(fields) > 1 && !c.api[fields[0]].IsMember
		return c.decoded[name] && hasVariants
	})
}

var integerType = regexp.MustCompile(`\bu?int\d*\b`)

// holdsIntegers reports whether the member that a finding is about has an integer type in Go, so that
// the client never sent a fraction there.
func (c *client) holdsIntegers(f listing.Change) bool {
	s := c.siteOf(f)
	if s.holder == nil {
		return false
	}
	fields := s.holder.Fields[s.member]
	isOtherType := func(name string) bool { return !integerType.MatchString(c.api[name].Type) }
	return len(fields) > 0 && !slices.ContainsFunc(fields, isOtherType)
}

// describe makes a change of each loss that no finding explains, at the place of its subject.
func (c *client) describe(losses []*loss, found []listing.Change) []introspect.Change {
	if len(losses) == 0 {
		return nil
	}
	places := c.locate(found)
	var changes []introspect.Change
	for _, l := range losses {
		change, ok := places[l.subject]
		switch {
		case !ok:
			change = introspect.Change{Kind: "Go name", Name: l.Name, What: l.What}
		case l.Gone && change.Path == "" && l.Name == l.subject:
			change.What = listing.Removed
		default:
			change.What = l.String()
		}
		if ok && l.IsMember {
			change.Path = strings.TrimPrefix(change.Path+"."+drift.Step(l.Member), ".")
		}
		change.Class = introspect.Breaking
		changes = append(changes, change)
	}
	return changes
}

// locate gives a place in the catalogue for each method and type. For a type that several entries
// share, it prefers an entry that has changed.
func (c *client) locate(found []listing.Change) map[string]introspect.Change {
	var methods []codegen.Method
	sameEntry := func(a, b listing.Change) bool { return a.Kind == b.Kind && a.Name == b.Name }
	for _, f := range slices.CompactFunc(slices.Clone(found), sameEntry) {
		methods = append(methods, c.methodsOf[entry{f.Kind, f.Name}]...)
	}
	places, seen := map[string]introspect.Change{}, map[string]bool{}
	for _, method := range append(methods, c.methods...) {
		at := introspect.Change{Kind: method.Kind, Name: method.Name, Operation: method.Operation}
		places[method.Go] = at
		params, result := c.typesOf(method)
		for i, root := range []string{params, result} {
			c.api.Walk(root, seen, func(name string, members []string) {
				var steps []string
				if i == 0 {
					steps = append(steps, drift.InputRoot)
				}
				for _, member := range members {
					steps = append(steps, drift.Step(member))
				}
				at.Path = strings.Join(steps, ".")
				places[name] = at
			})
		}
	}
	return places
}

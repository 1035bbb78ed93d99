package schema

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonpointer"
)

// A reference waits until every $id and anchor is known.
type reference struct {
	from    *Node
	keyword string
	value   any
	base    *url.URL
}

// identify records the names that a schema gives itself, and returns its location under its own $id.
func (p *parser) identify(object map[string]any, at location) location {
	id, _ := object["$id"].(string)
	if id == "" {
		id, _ = object["id"].(string) // draft 4
	}
	if id != "" {
		if resource, anchor, ok := resolve(at.base, id); ok && anchor != "" { // drafts 4 to 7
			p.name(resource.String()+"#"+anchor, at)
		} else if ok {
			at.base = resource
			p.name(resource.String(), at)
		}
	}
	for _, keyword := range []string{"$anchor", "$dynamicAnchor"} {
		if anchor, _ := object[keyword].(string); anchor != "" {
			resource, _, _ := resolve(at.base, "")
			p.name(resource.String()+"#"+anchor, at)
			if keyword == "$dynamicAnchor" {
				p.dynamic[anchor]++
			}
		}
	}
	return at
}

func (p *parser) name(address string, at location) {
	if _, taken := p.byURL[address]; !taken {
		p.byURL[address] = at.pointer
	}
}

// resolve splits a reference into the resource that it names and its decoded fragment.
func resolve(base *url.URL, ref string) (resource *url.URL, fragment string, ok bool) {
	address, fragment, _ := strings.Cut(ref, "#")
	if decoded, err := url.PathUnescape(fragment); err == nil {
		fragment = decoded
	}
	if base == nil {
		base = &url.URL{}
	}
	if address == "" {
		return base, fragment, true
	}
	resource, err := base.Parse(address)
	return resource, fragment, err == nil
}

func (p *parser) resolveRefs() {
	// A target outside the known keywords is parsed on demand, and may add references.
	for len(p.refs) > 0 {
		r := p.refs[0]
		p.refs = p.refs[1:]
		from := r.from
		if inner := p.moved[from]; inner != nil {
			from = inner
		}
		target, problem := p.target(r)
		if target == nil {
			p.report(from.Pointer, "%s %.200s %s", r.keyword, Literal(r.value), problem)
			// What its other keywords say may be a small part of the whole.
			maps.DeleteFunc(from.Keywords, func(keyword string, _ any) bool {
				return !slices.Contains(annotationKeywords, keyword)
			})
			continue
		}
		from.ref, target.referenced = target, true
	}
}

func (p *parser) target(r reference) (_ *Node, problem string) {
	const dangling = "has no target"
	text, isText := r.value.(string)
	resource, fragment, ok := resolve(r.base, text)
	if !ok || !isText {
		return nil, "is not a reference"
	}
	pointer, ok := p.byURL[resource.String()]
	if !ok {
		return nil, "is in another document, which is never fetched"
	}
	if fragment != "" && fragment[0] != '/' {
		if r.keyword == "$dynamicRef" && p.dynamic[fragment] > 1 {
			return nil, "has several possible targets"
		}
		pointer, ok = p.byURL[resource.String()+"#"+fragment]
		if !ok {
			return nil, dangling
		}
		return p.byPointer[pointer], ""
	}
	// Servers that embed one schema in another often leave its pointers relative to the outer root.
	for _, pointer := range []string{pointer + fragment, fragment} {
		if n := p.at(pointer, resource); n != nil {
			return n, ""
		}
	}
	// Others leave them relative to the inner root: the outermost schema around the reference that has the target.
	steps := strings.Split(r.from.Pointer, "/")
	for i := 1; i < len(steps); i++ {
		root := strings.Join(steps[:i+1], "/")
		if p.byPointer[root] == nil {
			continue
		}
		if n := p.at(root+fragment, resource); n != nil && n != r.from {
			p.Problems = append(p.Problems, Problem{
				Pointer: r.from.Pointer,
				Message: fmt.Sprintf("%s %.200q has no target", r.keyword, text),
				Instead: fmt.Sprintf("using %.200q", "#"+n.Pointer),
			})
			return n, ""
		}
	}
	return nil, dangling
}

// at returns the schema at a pointer, or nil.
func (p *parser) at(pointer string, base *url.URL) *Node {
	if n := p.byPointer[pointer]; n != nil {
		return n
	}
	value, ok := follow(p.served, pointer)
	if !ok {
		return nil
	}
	n := p.node(value, location{pointer: pointer, base: base})
	n.define(jsonpointer.Unescape(pointer[strings.LastIndexByte(pointer, '/')+1:]))
	return n
}

// follow returns the value at a JSON pointer.
func follow(value any, pointer string) (any, bool) {
	for _, step := range strings.Split(pointer, "/")[1:] {
		var ok bool
		switch container := value.(type) {
		case map[string]any:
			value, ok = container[jsonpointer.Unescape(step)]
		case []any:
			i, err := strconv.Atoi(step)
			ok = err == nil && i >= 0 && i < len(container)
			if ok {
				value = container[i]
			}
		}
		if !ok {
			return nil, false
		}
	}
	return value, true
}

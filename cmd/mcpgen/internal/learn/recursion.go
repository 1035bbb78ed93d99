package learn

import "github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/words"

// withDescendants returns a table of objects and all the objects of their own kind that they hold,
// and the members that hold those.
//
// A tree is thus learned as one list of rows, at the cost of such a list. Take
//
//	{"name": "a", "left": {"name": "b"}, "right": {"name": "c", "left": {…}, "right": {…}}}
//
// At first only "right" is seen to recur, as "left" holds a mere leaf. With the objects under
// "right" in the list, "left" has more to show, and is found to recur as well. The search ends
// when a round finds no new member.
func (in *inference) withDescendants(r *record, objects []object, member string) (table, map[string]bool) {
	recursive := map[string]bool{}
	for name, n := range r.members {
		if n.innermost() == r {
			recursive[name] = true
		}
	}
	for {
		t := table{parent: member}
		names := sortedKeys(recursive)
		for _, o := range objects {
			t.rows = appendTree(t.rows, o, names)
		}
		t.members = membersOf(t.rows)
		if in.drafting || !in.findRecursive(r, t, recursive) {
			return t, recursive
		}
	}
}

// appendTree is like [appendObjects], and follows each object with what it holds under the given
// members. That is the order in which they were decoded, and so the quickest to read them in.
func appendTree(objects []object, value any, members []string) []object {
	switch value := value.(type) {
	case object:
		objects = append(objects, value)
		for _, name := range members {
			objects = appendTree(objects, value[name], members)
		}
	case []any:
		for _, item := range value {
			objects = appendTree(objects, item, members)
		}
	}
	return objects
}

// appendObjects appends value if it is an object, or the objects in it if it is an array.
func appendObjects(objects []object, value any) []object { return appendTree(objects, value, nil) }

// findRecursive adds to recursive the members that hold more objects like the table's, among those
// that have no record yet. It reports whether there were any.
func (in *inference) findRecursive(r *record, t table, recursive map[string]bool) bool {
	if !r.unseen && !r.isShareable() {
		return false
	}
	children := map[string][]object{}
	for name, values := range t.members {
		if recursive[name] || r.members[name].innermost() != nil {
			continue
		}
		if inner := appendObjects(nil, values); inner != nil {
			children[name] = inner
		}
	}
	if len(children) == 0 || len(children) > maxMembers {
		return false
	}
	outer, found := in.draft(t.rows, t.parent), false
	for _, name := range sortedKeys(children) {
		inner := in.draft(children[name], name)
		holdsRecursive := false
		for key := range recursive {
			holdsRecursive = holdsRecursive || inner.members[key] != nil
		}
		if (holdsRecursive || leadsOn(name, inner)) && repeats(outer, name, inner) {
			recursive[name], found = true, true
		}
	}
	return found
}

// An ancestor is a record that encloses a position, and its member that leads there.
type ancestor struct {
	record  *record
	objects []object
	member  string
	outer   *ancestor
}

// enclosingRecord finds recursion through other objects, as in a comment whose "replies" are a
// page, whose "items" are comments.
func (in *inference) enclosingRecord(inner *record, nearest *ancestor) *record {
	a := nearest
	for range maxDepth {
		if a == nil {
			break
		}
		isCandidate := a.record.isShareable() && leadsOn(a.member, inner)
		if isCandidate && repeats(in.draft(a.objects, ""), a.member, inner) {
			return a.record
		}
		a = a.outer
	}
	return nil
}

var relatives = words.NewSet(`child children parent replies left right sub subtasks subfolders subdirectories
	subcategories subpages`)

// leadsOn reports whether there is a sign that a member nests without end: inner has the member
// too, or its name says so. Likeness is not enough, since an owner with an id and a name is no
// smaller repository.
func leadsOn(member string, inner *record) bool {
	return inner.members[member] != nil || relatives.HasAny(words.Split(member))
}

// repeats reports whether inner, which outer holds under member, is more of outer's kind.
func repeats(outer *record, member string, inner *record) bool {
	// A leaf has none of the members that hold others of its kind, so those do not count against it.
	shared, missing := 0, 0
	for name, n := range outer.members {
		switch {
		case name == member:
		case inner.members[name] != nil:
			shared++
		case n.innermost() == nil:
			missing++
		}
	}
	added := len(inner.members) - shared
	if inner.members[member] != nil {
		added--
	}
	return shared > 0 && shared >= max(missing, added) && compatible(outer, inner, draftDepth)
}

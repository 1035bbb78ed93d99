package model

// A Past is what the lock remembers of the place where a type is.
type Past struct {
	Decl *Decl
	// Name is the type's name in earlier runs, or "".
	Name string
	// Fields holds the name of each field that the type has ever had, by key.
	Fields map[string]string
	// Extra is the name of the map that a method's arguments had when they were free-form, or "".
	Extra string
}

// Reconcile changes types so that code written against earlier runs still compiles. It runs once
// fields have their names, and before types get theirs. It returns the types' classes, as [Classify] does.
//
// Arguments that were free-form keep their Extra when the server first describes one of them. Types that
// had one name are widened until that name fits them all again.
func Reconcile(past []Past) map[*Decl]int {
	decls := make([]*Decl, len(past))
	fields := make(map[*Decl]map[string]string, len(past))
	byName := map[string][]*Decl{}
	var sharedNames []string
	for i, p := range past {
		d := p.Decl
		decls[i], fields[d] = d, p.Fields
		if p.Extra != "" && d.Kind == Struct && d.Extra == nil {
			d.allowExtra()
			d.Extra.Name = p.Extra
		}
		if p.Name == "" {
			continue
		}
		byName[p.Name] = append(byName[p.Name], d)
		if len(byName[p.Name]) == 2 {
			sharedNames = append(sharedNames, p.Name)
		}
	}
	classes := Classify(decls)
	if sharedNames == nil {
		return classes
	}
	lost := func(d *Decl, key string) bool { return fields[d][key] != "" }
	for _, name := range sharedNames {
		widen(byName[name], classes, lost)
	}
	return Classify(decls)
}

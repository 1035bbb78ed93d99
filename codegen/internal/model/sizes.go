package model

// maxInlineFields is how many fields, counted through nested structs, a type
// may have and still be held by value. Without a bound, a short chain of
// definitions that each use the next twice is too large to compile.
const maxInlineFields = 2048

// boundSizes puts a pointer wherever a struct would contain itself or grow too large.
func boundSizes(decls []*Decl) {
	sizes := map[*Decl]int{}
	var measure func(d *Decl) int
	measure = func(d *Decl) int {
		if size, seen := sizes[d]; seen {
			return size
		}
		sizes[d] = maxInlineFields + 1 // until it is measured, holding it is recursion
		size := len(d.Fields)
		for _, f := range d.Fields {
			if f.Presence == Optional || f.Type.Nullable || f.Type.Kind != Named {
				continue
			}
			inner := measure(f.Type.Decl)
			switch {
			case inner <= maxInlineFields:
				size += inner
			case f.Presence == Expected:
				f.Presence = Optional
			default:
				f.Type.Nullable = true
			}
		}
		sizes[d] = size
		return size
	}
	for _, d := range decls {
		measure(d)
	}
}

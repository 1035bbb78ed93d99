package learn

import (
	"cmp"
	"slices"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/words"
)

// A draft looks this deep, and at this many values of each position.
const (
	draftDepth  = 4
	draftValues = 32
)

// draft returns a rough record for objects, to compare with others. It is cheap, and is thrown away.
func (in *inference) draft(objects []object, member string) *record {
	r := newRecord(0)
	drafter := inference{keys: in.keys, drafting: true}
	drafter.widenRecord(r, spread(objects), place{member: member})
	return r
}

// spread returns a few values, from all along a list.
func spread[T any](values []T) []T {
	if len(values) <= draftValues {
		return values
	}
	few := make([]T, draftValues)
	for i := range few {
		few[i] = values[i*len(values)/draftValues]
	}
	return few
}

// isShareable reports whether r may come to describe more positions. What a person or an older
// mcpgen wrote keeps its place, and so its Go type.
func (r *record) isShareable() bool { return r.always != nil && len(r.members) > 0 }

// A recordIndex lists the shareable records that have a member of each name.
type recordIndex map[string][]*record

func (index recordIndex) add(r *record) {
	if !r.isShareable() {
		return
	}
	for name := range r.members {
		index[name] = append(index[name], r)
	}
}

// find returns the known record that is most like a draft, if it is the same record.
func (index recordIndex) find(draft *record, at use) *record {
	// The same record has some of the draft's rarest members, which keeps the search short.
	const rarest, perName = 4, 64
	names := slices.DeleteFunc(sortedKeys(draft.members), func(name string) bool { return index[name] == nil })
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(len(index[a]), len(index[b])) })

	var best *record
	var bestOverlap float64
	for _, name := range names[:min(len(names), rarest)] {
		candidates := index[name]
		for _, r := range candidates[max(0, len(candidates)-perName):] {
			if _, overlap := overlapOf(r, draft); overlap > bestOverlap && isSameRecord(r, draft, at) {
				best, bestOverlap = r, overlap
			}
		}
	}
	return best
}

// overlapOf returns how many members two records share, and which part of all their members that is.
func overlapOf(a, b *record) (shared int, overlap float64) {
	for name := range a.members {
		if b.members[name] != nil {
			shared++
		}
	}
	return shared, float64(shared) / float64(max(1, len(a.members)+len(b.members)-shared))
}

// commonWords make up the members that records of any kind have.
var commonWords = words.NewSet(`id name title key value type kind url description status state created updated at date
	time text message code data items results total count size ok success next cursor page has more limit offset
	meta metadata info nodes edges`)

// isSameRecord decides whether a draft describes the same thing as r. Sharing costs something: a
// member that only one of them has becomes a pointer in both. So the members must be nearly the
// same, and something must show that this is no accident.
func isSameRecord(r, draft *record, at use) bool {
	shared, overlap := overlapOf(r, draft)
	differInOptions := r.hasAll(draft.always) && draft.hasAll(r.always)
	isSimilar := overlap >= 0.75 || (overlap >= 0.5 && differInOptions)
	if !isSimilar || shared < 2 || !compatible(r, draft, draftDepth) {
		return false
	}
	// A comment inside a feed may come without its user. That must not cost the tools that return
	// comments their plain User, so such a copy gets a type of its own.
	isReturned := r.returned() > 0
	if at.isEmbedded && isReturned && draft.lacksObjectOf(r) {
		return false
	}
	if !at.isEmbedded && !isReturned && r.lacksObjectOf(draft) {
		return false
	}
	const tooManyForChance = 8
	isTelling := func(name string) bool { return !commonWords.HasAll(words.Split(name)) }
	switch {
	case shared >= tooManyForChance:
		return true
	case overlap == 1 && slices.ContainsFunc(sortedKeys(draft.members), isTelling):
		return true
	default:
		// A label and a team may both be an id and a name, so these must be called the same.
		return slices.ContainsFunc(r.uses, func(other use) bool { return other.head() == at.head() })
	}
}

// lacksObjectOf reports whether r never has some object that the other always has.
func (r *record) lacksObjectOf(other *record) bool {
	return slices.ContainsFunc(other.always, func(name string) bool {
		theirs, ours := other.members[name], r.members[name]
		return theirs != nil && theirs.has("object") && (ours == nil || len(ours.types) == 0)
	})
}

func (r *record) hasAll(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return r.members[name] == nil })
}

// compatible reports whether the members that two records share hold the same kinds of thing. It
// keeps a page of issues apart from a page of labels.
func compatible(a, b *record, depth int) bool {
	for name, n := range a.members {
		if !compatibleNodes(n, b.members[name], depth) {
			return false
		}
	}
	return compatibleNodes(a.extra, b.extra, depth)
}

func compatibleNodes(a, b *node, depth int) bool {
	a, b = a.resolved(), b.resolved()
	if depth == 0 || a == nil || b == nil || len(a.types) == 0 || len(b.types) == 0 {
		return true
	}
	if !slices.ContainsFunc(a.types, b.isKindOf) || !compatibleNodes(a.items, b.items, depth-1) {
		return false
	}
	if a.record == nil || b.record == nil {
		return true
	}
	shared, _ := overlapOf(a.record, b.record)
	smaller := min(len(a.record.members), len(b.record.members))
	// More than half, since two unlike records share an id as a matter of course.
	mostlyShared := smaller == 0 || 2*shared > smaller
	return mostlyShared && compatible(a.record, b.record, depth-1)
}

func (n *node) isKindOf(kind string) bool {
	return slices.ContainsFunc(n.types, func(own string) bool { return broadKind(own) == broadKind(kind) })
}

package model

import (
	"slices"

	"github.com/mcpgen/mcpgen/internal/schema"
)

func (d *Declared) isUnion() bool { return len(d.root.Shape().Forms) > 1 }

// variants returns the forms of a union, or of an envelope whose branches say which members go together.
func (d *Declared) variants() []*schema.Form {
	if d.isUnion() {
		return d.root.Shape().Forms
	}
	var forms []*schema.Form
	for _, c := range d.root.Cases() {
		forms = append(forms, c.Shape().Forms...)
	}
	return forms
}

// taggedVariant returns the only variant whose tag allows a value of the selector, or nil. The tag is the
// member named like the selector; in a variant without one, it is any member that has one value.
func (d *Declared) taggedVariant(selector, value string) *schema.Form {
	if d.tagged != nil {
		return d.tagged[value]
	}
	d.tagged = map[string]*schema.Form{}
	variants := d.variants()
	if len(variants) < 2 {
		return nil
	}
	for _, variant := range variants {
		for _, tag := range tagValues(variant, selector) {
			if other, contested := d.tagged[tag]; contested && other != variant {
				d.tagged[tag] = nil
			} else {
				d.tagged[tag] = variant
			}
		}
	}
	return d.tagged[value]
}

func tagValues(variant *schema.Form, selector string) []string {
	if m, ok := variant.Member(selector); ok {
		return stringValues(m.Schema)
	}
	var tags []string
	for _, m := range variant.Members {
		if values := stringValues(m.Schema); len(values) == 1 {
			tags = append(tags, values[0])
		}
	}
	return tags
}

// sampledVariant returns the variant of a union that fits a learned schema best, or nil if none does
// or several do equally.
//
// A variant scores a point for each learned member that it declares, at any depth. It loses one for each
// that it does not, and for each that it requires but the samples lacked. For samples like
// [{"id": 1, "body": "…"}], an array of {id, body, user} scores 2, an array of {id, state} that requires
// both scores -1, and an object is not considered. The sample [] scores 0 with every array.
func (d *Declared) sampledVariant(learned schema.Schema) *schema.Form {
	sample := learned.Shape().Only()
	if sample == nil {
		return nil
	}
	var best []*schema.Form
	bestScore := 0
	for _, variant := range d.root.Shape().Forms {
		if variant.Kind != sample.Kind {
			continue
		}
		score := scorer{}.forms(sample, variant)
		if score > bestScore {
			best, bestScore = nil, score
		}
		if score == bestScore {
			best = append(best, variant)
		}
	}
	if len(best) != 1 {
		return nil
	}
	return best[0]
}

// A scorer holds the pairs of forms that it has counted, since types may be recursive.
type scorer map[[2]*schema.Form]bool

func (s scorer) forms(sample, declared *schema.Form) int {
	pair := [2]*schema.Form{sample, declared}
	if s[pair] {
		return 0
	}
	s[pair] = true
	if sample.Items != nil && declared.Items != nil {
		return s.schemas(*sample.Items, *declared.Items)
	}
	score := 0
	for _, m := range sample.Members {
		if own, ok := declared.Member(m.Name); ok {
			score += 1 + s.schemas(m.Schema, own.Schema)
		} else if declared.Extra == nil {
			score--
		}
	}
	for _, m := range declared.Members {
		if _, seen := sample.Member(m.Name); m.Required && !seen {
			score--
		}
	}
	return score
}

func (s scorer) schemas(sample, declared schema.Schema) int {
	form, candidates := sample.Shape().Only(), declared.Shape().Forms
	if form == nil || len(candidates) == 0 {
		return 0
	}
	i := slices.IndexFunc(candidates, func(f *schema.Form) bool {
		return f.Kind == form.Kind || (f.Kind == schema.Number && form.Kind == schema.Integer)
	})
	if i < 0 {
		return -1
	}
	return s.forms(form, candidates[i])
}

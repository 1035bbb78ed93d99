package model

import (
	"slices"
	"strconv"
)

// maxRounds bounds the comparison of recursive types. Those still undecided
// then count as different.
const maxRounds = 64

// Classify numbers decls so that those with one number can be one Go type.
// Every type that they refer to must be among them.
//
// A type's number comes from its signature, which spells out its fields with the numbers of the
// types that they hold. Types that reach no cycle are numbered from the leaves up. Recursive types
// have no leaves, so they start out with one number and are renumbered in rounds. Given
// A{next A}, B{next B} and C{next C, n int}, round one parts C from the others, and round two parts
// nothing more: A and B are one type.
func Classify(decls []*Decl) map[*Decl]int {
	c := classifier{classes: make(map[*Decl]int, len(decls)), finite: map[*Decl]bool{}, numbers: map[string]int{}}
	for _, d := range decls {
		c.visit(d)
	}
	for round, count := 0, 0; len(c.recursive) > 0; round++ {
		numbers, next := map[string]int{}, make([]int, len(c.recursive))
		for i, d := range c.recursive {
			next[i] = -number(numbers, signature(d, c.classes))
			if round == maxRounds {
				next[i] = -1 - i
			}
		}
		for i, d := range c.recursive {
			c.classes[d] = next[i]
		}
		if len(numbers) == count || round == maxRounds {
			break
		}
		count = len(numbers)
	}
	return c.classes
}

type classifier struct {
	classes   map[*Decl]int
	finite    map[*Decl]bool
	numbers   map[string]int
	recursive []*Decl
}

// visit classifies d if it reaches no cycle, and reports whether it did.
func (c *classifier) visit(d *Decl) bool {
	if finite, seen := c.finite[d]; seen {
		return finite
	}
	c.finite[d] = false
	finite := true
	for _, t := range d.Types() {
		if inner := t.Leaf().Decl; inner != nil && !c.visit(inner) {
			finite = false
		}
	}
	c.finite[d] = finite
	if finite {
		c.classes[d] = number(c.numbers, signature(d, c.classes))
	} else {
		c.recursive = append(c.recursive, d)
	}
	return finite
}

func number(numbers map[string]int, signature string) int {
	if numbers[signature] == 0 {
		numbers[signature] = len(numbers) + 1
	}
	return numbers[signature]
}

func appendText(b []byte, texts ...string) []byte {
	for _, text := range texts {
		b = strconv.AppendInt(b, int64(len(text)), 10)
		b = append(b, ':')
		b = append(b, text...)
	}
	return b
}

// signature spells out all that d's Go type and codec depend on. With no
// classes, it and its parts do not tell named types apart.
func signature(d *Decl, classes map[*Decl]int) string {
	var parts []string
	for _, f := range d.Fields {
		parts = append(parts, fieldSignature(f, classes))
	}
	for _, v := range d.Values {
		parts = append(parts, v.Literal)
	}
	slices.Sort(parts)
	return string(appendText([]byte(frame(d, classes)), parts...))
}

// frame is the signature of all but d's fields and values.
func frame(d *Decl, classes map[*Decl]int) string {
	b := []byte{byte(d.Kind)}
	if d.Root {
		b = appendText(b, d.Name)
	}
	if d.Closed {
		b = append(b, '!')
	}
	if d.Underlying != nil {
		b = appendType(b, d.Underlying, classes)
	}
	for _, c := range d.Consts {
		b = appendText(append(b, 'c'), c.Key, c.Literal)
	}
	if d.Extra != nil {
		b = appendType(appendText(append(b, 'x'), d.Extra.Name), d.Extra.Type, classes)
	}
	return string(b)
}

func fieldSignature(f *Field, classes map[*Decl]int) string {
	b := appendText([]byte{'f', byte(f.Presence)}, f.Key, f.Name, f.Tag.Key, strconv.FormatBool(f.TagImplied))
	if f.Presence == Required {
		b = appendText(b, f.Default)
	}
	return string(appendType(b, f.Type, classes))
}

func appendType(b []byte, t *Type, classes map[*Decl]int) []byte {
	for ; t != nil; t = t.Elem {
		b = append(b, 't', byte(t.Kind))
		if t.Nullable {
			b = append(b, '?')
		}
		if t.Patterns != nil {
			b = appendText(append(b, 'p'), t.Patterns...)
		}
		switch t.Kind {
		case Named:
			b = strconv.AppendInt(b, int64(classes[t.Decl]), 10)
		case Bound:
			b = appendText(b, t.Go.ImportPath, t.Go.Name)
		default:
		}
	}
	return append(b, ';')
}

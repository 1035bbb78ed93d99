package reply

import (
	"cmp"
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// resultMember is where SDKs put a value that is not an object, since structured content once had to be one.
const resultMember = "result"

// A member is one name and value of a JSON object.
type member struct {
	name  string
	value []byte
}

// loneMember returns the only member of an object, if it holds a string or is named "result".
// Any other value costs a look at its first name.
func loneMember(data []byte) (m member, ok bool) {
	s := jsonscan.Scanner{Data: data}
	if s.Peek() != '{' || !s.Open('}') {
		return m, false
	}
	name := s.Key()
	if s.Peek() != '"' && string(name) != resultMember {
		return m, false
	}
	value := s.Raw()
	if s.More('}') || s.End() != nil {
		return m, false
	}
	return member{string(name), value}, true
}

// LoneMember is like [jsonscan.Member], but returns nil for an object that has other members too.
func LoneMember(object []byte, name string) []byte {
	if lone, ok := loneMember(object); ok && lone.name == name {
		return lone.value
	}
	return nil
}

// open returns what a wrapper holds, or nil if the value is not one for this target. The wrappers
// are a JSON string that holds JSON, an object whose only member is such a string, and an object
// whose only member is "result".
func (rd *reader) open(outer finding) (*finding, error) {
	value := outer.values[0]
	if rd.shape.kind == raw {
		return nil, nil
	}
	var inner *finding
	var err error
	if lone, ok := loneMember(value); ok {
		inner, err = rd.openMember(value, lone)
	} else if value[0] == '"' {
		inner, err = rd.openString(value)
	}
	if inner != nil {
		inner.stray = cmp.Or(outer.stray, inner.stray)
	}
	return inner, err
}

func (rd *reader) openString(quoted []byte) (*finding, error) {
	mayBeString := rd.shape.kind == anything && rd.origin == Declared
	if rd.shape.kind == text || mayBeString {
		return nil, nil
	}
	inner, err := findInString(quoted)
	isSentence := isProse(err) || inner.isInSentence()
	if isSentence && rd.takesString() {
		return nil, nil
	}
	return inner, err
}

// isInSentence reports whether JSON was found in prose that may only happen to have some.
func (f *finding) isInSentence() bool { return f != nil && f.prose != nil && !f.enclosed }

// openRow returns the JSON in a row that is a string, unless the list can hold strings.
func (rd *reader) openRow(row []byte) []byte {
	if row[0] != '"' || rd.takesString() {
		return row
	}
	inner, err := findInString(row)
	if err != nil || len(inner.values) != 1 || inner.prose != nil {
		return row // for the target to refuse
	}
	return inner.values[0]
}

func (rd *reader) takesString() bool {
	kind := rd.itemShape().kind
	return !rd.sampling && kind != record && kind != dictionary
}

func findInString(quoted []byte) (*finding, error) {
	unquoted := jsonscan.AppendText(nil, quoted)
	inner, err := findInText(unquoted)
	if err != nil {
		return nil, err
	}
	if len(inner.values) == 1 && inner.prose == nil && inner.values[0][0] == '"' {
		return findInString(inner.values[0]) // encoded twice
	}
	if !slices.ContainsFunc(inner.values, isComposite) {
		return nil, proseError(unquoted) // "7" is a string, not a wrapper
	}
	return &inner, nil
}

// openMember decides whether an object with one member is the value, or only wraps it.
func (rd *reader) openMember(object []byte, lone member) (*finding, error) {
	place := rd.shape.placeFor(lone.name)
	if rd.isValue(object, lone, place) {
		return nil, nil
	}
	inner := &finding{values: [][]byte{lone.value}}
	if lone.value[0] == '"' && rd.shape.kind != text {
		var err error
		inner, err = findInString(lone.value)
		if err != nil {
			return rd.withoutJSON(lone, place, err)
		}
	}
	if place == noPlace || rd.prefersInner(object, lone, place, inner) {
		return inner, nil
	}
	return nil, nil
}

// isValue reports whether an object with one member is surely no wrapper.
func (rd *reader) isValue(object []byte, lone member, place place) bool {
	if rd.origin == Declared && rd.shape.takesObject() && lone.name != rd.wrapper {
		return true
	}
	if place != ownField {
		return false
	}
	// A learned type can have a member that is named like the wrapper around it.
	return rd.origin != Learned || rd.sampling || rd.fit(object) == Whole
}

// withoutJSON decides on an object whose only member is a string that gave no JSON.
func (rd *reader) withoutJSON(lone member, place place, cause error) (*finding, error) {
	isWrapper := lone.name == resultMember || lone.name == rd.wrapper
	// A list of maps could make a row of a wrapper that holds a message.
	wouldBeRow := rd.shape.kind == list && place == anyKey
	switch {
	case isWrapper && (rd.sampling || wouldBeRow):
		return nil, cause
	case rd.sampling && !isProse(cause):
		return nil, cause
	case place != noPlace:
		return nil, nil
	case !isProse(cause):
		return nil, cause
	case isWrapper && rd.takesString():
		return &finding{values: [][]byte{lone.value}}, nil // such as a time
	case isWrapper:
		return nil, cause
	}
	return nil, nil
}

// prefersInner chooses between two readings, when the target could also hold the wrapper itself.
func (rd *reader) prefersInner(object []byte, lone member, place place, inner *finding) bool {
	isString := lone.value[0] == '"'
	if rd.sampling {
		return isString || isComposite(lone.value) || isNull(lone.value)
	}
	if inner.prose != nil && lone.name != resultMember && rd.origin != Learned {
		return false // a document that happens to have JSON in it
	}
	var innerFit Fit
	if len(inner.values) == 1 {
		innerFit = rd.fit(inner.values[0])
	} else {
		innerFit = rd.target.Fit(join(inner.values...))
	}
	outerFit := rd.fit(object)
	if innerFit != outerFit {
		return innerFit > outerFit
	}
	// A map or an interface holds either. JSON in a string is never meant to stay there.
	return place == anyKey && (isString || rd.shape.kind == list || lone.name == rd.wrapper)
}

// fit grades a value as the whole, or for a list as its only row.
func (rd *reader) fit(value []byte) Fit {
	if rd.shape.kind == list && value[0] != '[' {
		value = join(value)
	}
	return rd.target.Fit(value)
}

package reply

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// Many servers report a failure as an ordinary result. Decoding passes over the members that a
// type lacks, so such a result would read as an empty success. The checks here turn it away.

// announcesFailure matches the first line of prose such as "Error: …" or "Request failed with 404:".
var announcesFailure = regexp.MustCompile(`(?i)` +
	`^\W*(?:error|exception|failure|traceback|failed to|could not|unable to)\b|` +
	`^.{0,60}(?:(?:error|exception) *[:(]|\bfailed *(?:[:.(]|with\b))`)

// checkProse refuses JSON that only gives the details of a failure which the prose announces.
func (rd *reader) checkProse(found finding) error {
	if found.stray != nil && found.stray.what == debris {
		return &Error{Kind: Unreadable, Reason: "beside its JSON is " + debris, words: found.stray.text}
	}
	if rd.failed {
		return nil
	}
	for _, prose := range found.prose {
		if announcesFailure.Match(prose[:min(len(prose), maxQuoted)]) {
			words := bytes.Join(append([][]byte{prose}, found.values...), []byte(" "))
			return &Error{Kind: Failure, Reason: "its text announces a failure", words: words}
		}
	}
	return nil
}

// checkFailure refuses an object that reports a failure in a member which the target lacks.
func (rd *reader) checkFailure(value []byte) error {
	shape := rd.shape
	if shape.kind == list {
		shape = shape.item()
	}
	if rd.failed || rd.origin == Declared || !reportsFailure(value, shape, rd.sampling) {
		return nil
	}
	// The user of Decode may well want some members of a record about something that failed.
	if rd.origin == Chosen && !shape.isForeign(value) {
		return nil
	}
	return &Error{Kind: Failure, Reason: "it reports a failure", words: value}
}

func reportsFailure(object []byte, shape *shape, sampling bool) bool {
	// A pass over every member would slow large results, which report a failure by that word or not at all.
	const small = 512
	mayReport := len(object) <= small || bytes.Contains(object, []byte("rror"))
	if object[0] != '{' || !mayReport {
		return false
	}
	for name, value := range jsonscan.Members(object) {
		if !isFailureMark(name, value) {
			continue
		}
		switch shape.placeFor(string(name)) {
		case noPlace:
			return true
		case anyKey:
			// In a map, {"error": 3, "warning": 5} or {"ok": false} is data.
			isData := value[0] == 'f' || (value[0] >= '0' && value[0] <= '9')
			if sampling || !isData {
				return true
			}
		}
	}
	return false
}

func isFailureMark(name, value []byte) bool {
	const longestName = len("error_message")
	if len(name) > longestName {
		return false
	}
	switch strings.ToLower(string(name)) {
	case "error", "errormessage", "error_message", "iserror":
		return !isEmptyValue(value)
	case "errors":
		return !isEmptyValue(value) && (isComposite(value) || value[0] == '"')
	case "ok", "success":
		return string(value) == "false"
	case "status":
		return strings.EqualFold(string(value), `"error"`)
	}
	return false
}

func isEmptyValue(value []byte) bool {
	if isComposite(value) {
		return jsonscan.SkipSpace(value, 1) == len(value)-1
	}
	switch string(value) {
	case "null", "false", "0", `""`:
		return true
	}
	return false
}

// checkMembers refuses a value that has nothing in common with its type.
func (rd *reader) checkMembers(value []byte) error {
	switch {
	case rd.origin == Declared, rd.failed:
		return nil
	case value[0] == '[':
		return rd.checkItems(value)
	case rd.origin == Learned && rd.shape.kind != list && rd.shape.isForeign(value):
		return foreignError(value)
	}
	return nil
}

// checkItems looks for a failure among the items of an array: as the only one, or as any that
// has the word "error". That spares most arrays a second pass.
func (rd *reader) checkItems(array []byte) error {
	if !rd.sampling && rd.shape.kind != list {
		return nil
	}
	checksAll := bytes.Contains(array, []byte(`rror"`))
	s := jsonscan.Scanner{Data: array}
	more := s.Open(']')
	for i := 0; more && (i == 0 || checksAll); i++ {
		item := s.Raw()
		more = s.More(']')
		if s.Err != nil {
			return nil // for the target to report
		}
		isOnly := i == 0 && !more
		if err := rd.checkItem(item, isOnly && rd.origin == Learned); err != nil {
			return err
		}
	}
	return nil
}

// checkItem refuses an item that stands for a failure of the call. An item that has the type's
// members too is a record about something that failed.
func (rd *reader) checkItem(item []byte, isOnly bool) error {
	if rd.sampling {
		if isOnly && rd.shape.isForeign(item) {
			return foreignError(item)
		}
		lone, ok := loneMember(item)
		if ok && isFailureMark([]byte(lone.name), lone.value) {
			return &Error{Kind: Failure, Reason: "it reports a failure", words: item}
		}
		return nil
	}
	if rd.shape.kind != list || !rd.shape.item().isForeign(item) {
		return nil
	}
	standsForTheCall := isOnly && !isEmptyValue(item)
	if standsForTheCall || reportsFailure(item, rd.shape.item(), false) {
		return foreignError(item)
	}
	return nil
}

// checkRow refuses a row that has nothing in common with the list's items. It is a failure, or an
// object that holds the real list.
func (rd *reader) checkRow(row []byte) error {
	if rd.sampling {
		return rd.checkItem(row, false)
	}
	if rd.shape.kind != list || !rd.shape.item().isForeign(row) {
		return nil
	}
	mayBeSparse := rd.origin != Learned && rd.rows > 1 && !reportsFailure(row, rd.shape.item(), false)
	if mayBeSparse {
		return nil
	}
	return foreignError(row)
}

func foreignError(object []byte) error {
	return &Error{Kind: Failure, Reason: "it holds an object that has none of the expected members", words: object}
}

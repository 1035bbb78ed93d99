package reply

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpgen/mcpgen/internal/jsonscan"
)

// Many servers report a failure as an ordinary result. Decoding passes over the members that a
// type lacks, so such a result would read as an empty success. The checks here turn it away.

var (
	// announcesFailure matches the first line of prose such as "Error: …" or "Request failed with 404:".
	announcesFailure = regexp.MustCompile(`(?i)` +
		`^\W*(?:error|exception|failure|traceback|failed to|could not|unable to|cannot|invalid|` +
		`bad request|not found|forbidden|unauthori[sz]ed|rate limit(?:ed| exceeded| reached))\b|` +
		`^.{0,60}(?:(?:error|exception) *[:(]|\b(?:failed|denied) *(?:[:.(]|with\b))`)
	announcesCut = regexp.MustCompile(`(?i)\btruncated\b|\b\d+ (?:\w+ ){0,3}(?:not shown|omitted)\b`)
	// quotation matches what prose only repeats, such as the query in `Results for "TypeError: x":`.
	quotation = regexp.MustCompile(`"[^"\n]*"|\B'[^'\n]*'`)
)

// checkProse refuses JSON if the prose beside it says that the call failed, or that the JSON is not whole.
func (rd *reader) checkProse(found finding) error {
	if found.stray != nil && found.stray.what == debris {
		return &Error{Kind: Unreadable, Reason: "beside its JSON is " + debris, words: found.stray.text}
	}
	if rd.failed {
		return nil
	}
	for _, prose := range found.prose {
		opening := quotation.ReplaceAll(prose[:min(len(prose), maxQuoted)], nil)
		if announcesFailure.Match(opening) {
			words := bytes.Join(append([][]byte{prose}, found.values...), []byte(" "))
			return &Error{Kind: Failure, Reason: "its text announces a failure", words: words}
		}
		if announcesCut.Match(opening) {
			return &Error{Kind: Unreadable, Reason: "its text says that it was truncated", words: prose}
		}
	}
	return nil
}

// checkFailure refuses an object that reports a failure in a member which the target lacks.
func (rd *reader) checkFailure(value []byte) error {
	shape := rd.itemShape()
	// The user of Decode may well want some members of a record about something that failed, or
	// all of any object. But a list that takes any object would make a row of the failure.
	wantsRecord := shape.kind == record && !shape.isForeign(value)
	wantsAnyObject := rd.shape.kind != record && (rd.shape.takesObject() || rd.shape.kind == raw)
	isWanted := rd.origin == Chosen && (wantsRecord || wantsAnyObject)
	if rd.failed || rd.origin == Declared || isWanted || !reportsFailure(value, shape, rd.sampling) {
		return nil
	}
	return failureError(value)
}

func reportsFailure(object []byte, shape *shape, sampling bool) bool {
	if object[0] != '{' {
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

// mayHoldFailureMark is a quick test that spares most arrays a pass over their items.
func mayHoldFailureMark(data []byte) bool {
	return slices.ContainsFunc([]string{"rror", "RROR", `ok"`, `OK"`, `uccess"`}, func(piece string) bool {
		return bytes.Contains(data, []byte(piece))
	})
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
	case isNull(value) && rd.shape.refusesNull(rd.target.Type()):
		return &Error{Kind: Empty, Reason: "it holds null, which only a pointer can tell from an empty value"}
	case value[0] == '[':
		return rd.checkItems(value)
	case rd.isUnrelated(value, rd.shape):
		return foreignError(value)
	}
	return nil
}

// isUnrelated reports whether value is an object that would leave a record of this shape empty,
// though the record cannot be. The user of Decode may ask for optional members only.
func (rd *reader) isUnrelated(value []byte, shape *shape) bool {
	mayStayEmpty := rd.origin == Chosen && (!shape.needsMembers || isEmptyValue(value))
	return !mayStayEmpty && rd.leavesEmpty(value, shape)
}

func (rd *reader) leavesEmpty(value []byte, shape *shape) bool {
	if !shape.isForeign(value) {
		return false
	}
	return rd.origin != Chosen || !shape.fillsItself(value)
}

// itemShape returns the shape of a list's items. What is known of earlier samples fits either.
func (rd *reader) itemShape() *shape {
	if rd.shape.kind == list {
		return rd.shape.item()
	}
	return rd.shape
}

// checkItems refuses an array that has a failure among its items, or only items unrelated to the type.
func (rd *reader) checkItems(array []byte) error {
	if !rd.sampling && rd.shape.kind != list {
		return nil
	}
	checksAll := mayHoldFailureMark(array)
	var unrelated []byte
	hasRelated := false
	s := jsonscan.Scanner{Data: array}
	for more := s.Open(']'); more && (checksAll || !hasRelated); more = s.More(']') {
		item := s.Raw()
		if s.Err != nil {
			return nil // for the target to report
		}
		if rd.isFailedItem(item) {
			return failureError(item)
		}
		if rd.isUnrelated(item, rd.itemShape()) && !isEmptyValue(item) {
			unrelated = item
		} else {
			hasRelated = true
		}
	}
	if unrelated != nil && !hasRelated {
		return foreignError(unrelated)
	}
	return nil
}

// isFailedItem reports whether an item stands for a failure of the call. One that has the type's
// members too is a record about something that failed.
func (rd *reader) isFailedItem(item []byte) bool {
	if rd.sampling {
		lone, ok := loneMember(item)
		return ok && isFailureMark([]byte(lone.name), lone.value)
	}
	return rd.itemShape().isForeign(item) && reportsFailure(item, rd.itemShape(), false)
}

// checkRow refuses a row that has nothing in common with the list's items. It is a failure, a note
// such as {"nextCursor": "…"}, or an object that holds the real list.
func (rd *reader) checkRow(row []byte) error {
	if rd.isFailedItem(row) {
		return failureError(row)
	}
	if rd.shape.kind != list {
		return nil
	}
	// Among several rows, a declared or chosen type whose members are all optional may fit a sparse one.
	mayBeSparse := rd.origin != Learned && rd.rows > 1 && !rd.shape.item().needsMembers
	if !mayBeSparse && rd.leavesEmpty(row, rd.shape.item()) {
		return foreignError(row)
	}
	return nil
}

func failureError(object []byte) error {
	return &Error{Kind: Failure, Reason: "it reports a failure", words: object}
}

func foreignError(object []byte) error {
	return &Error{Kind: Failure, Reason: "it holds an object that has none of the expected members", words: object}
}

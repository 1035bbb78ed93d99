// Package nearest finds the name that someone meant to type.
package nearest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Name returns the first of the names closest to typed, and false if none is close enough to suggest.
func Name(typed string, names []string) (string, bool) {
	best, fewest := "", min(max(2, len(typed)/3), len(typed)/2)+1
	for _, name := range names {
		if edits := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(name)); edits < fewest {
			best, fewest = name, edits
		}
	}
	return best, best != ""
}

var separators = strings.NewReplacer("_", "", "-", "")

// IsSlip reports whether typed can hardly be anything but an attempt at name: it differs only in
// case and separators, or in one letter of four or more.
func IsSlip(typed, name string) bool {
	typed, name = separators.Replace(strings.ToLower(typed)), separators.Replace(strings.ToLower(name))
	if typed == name {
		return true
	}
	return min(len(typed), len(name)) >= 4 && levenshtein.ComputeDistance(typed, name) == 1
}

package runtime

import (
	"iter"
	"reflect"
)

// A Page is one reply of a tool that has pages.
type Page[T any, C comparable] struct {
	Items []T
	// Next is the next page's cursor. It is the zero value on the last page.
	Next C
}

// Paginate is the body of each generated iterator over a tool's pages. It stops
// after an error, at a cursor that it has already used, and at a page that
// repeats the one before, as from a server that ignores the cursor.
func Paginate[T any, C comparable](first C, fetch func(cursor C) (Page[T, C], error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var end C
		var previous []T
		used := map[C]bool{end: true}
		for cursor := first; ; {
			used[cursor] = true
			page, err := fetch(cursor)
			if err == nil && len(previous) > 0 && reflect.DeepEqual(page.Items, previous) {
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			if used[page.Next] {
				return
			}
			cursor, previous = page.Next, page.Items
		}
	}
}

package typed

import (
	"fmt"
	"iter"
	"reflect"
)

// A Page is one reply of a tool that has pages.
type Page[T any, C comparable] struct {
	Items []T
	// Next is the next page's cursor. It is the zero value on the last page.
	Next C
	// Counted says that Next was counted up, not given by the server.
	Counted bool
}

// Paginate is the body of each generated iterator over a tool's pages. It stops
// after an error, and at a cursor that it has already used.
func Paginate[T any, C comparable](first C, fetch func(cursor C) (Page[T, C], error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var end C
		var previous []T
		used := map[C]bool{}
		for cursor := first; ; {
			used[cursor] = true
			page, err := fetch(cursor)
			// A server that ignores the cursor sends one page again and again.
			if err == nil && (page.Counted || page.Next == cursor) && len(previous) > 0 && reflect.DeepEqual(page.Items, previous) {
				// But page 1 is the first again, if the count began at 0 and the server's begins at 1.
				if page.Items = nil; page.Counted && (first != end || len(used) > 2) {
					err = fmt.Errorf("page %v repeats the page before it; check the paginate entry in mcpgen.yaml", cursor)
				}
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
			if page.Next == end || used[page.Next] {
				return
			}
			if cursor = page.Next; page.Items != nil {
				previous = page.Items
			}
		}
	}
}

package typed

import (
	"errors"
	"fmt"
	"iter"
	"reflect"
)

// A Page is one reply of a tool that has pages.
type Page[T any, C comparable] struct {
	Items []T
	// Next is the next page's cursor, if the server gives one. It is the zero value on the last page.
	Next C
	// More is whether the server says that more pages follow, or nil if it does not say.
	More *bool
}

func (p Page[T, C]) saysMore() bool { return p.More != nil && *p.More }

// A Number is a type that can count pages or items.
type Number interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr |
		~float32 | ~float64
}

// FollowCursor is the body of an iterator over pages that each name the next. It ends at a page that
// says that it is the last, or that names none. A server may give the same cursor again and again,
// as long as it says that there is more; an empty page with its own cursor is otherwise the end.
func FollowCursor[T any, C comparable](first C, fetch func(cursor C) (Page[T, C], error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none C
		used := map[C]bool{}
		w := walk[T, C]{fetch: fetch}
		w.next = func(cursor C, page Page[T, C]) (C, error) {
			used[cursor] = true
			switch {
			case page.Next == none && page.saysMore():
				return none, cutShort("the server says that there is more, but gives no cursor")
			case page.Next == none:
				return none, errLastPage
			case page.Next == cursor && page.saysMore():
				return cursor, nil
			case page.Next == cursor && len(page.Items) == 0:
				return none, errLastPage
			case used[page.Next]:
				return none, cutShort("the server gives a cursor that was already used")
			}
			return page.Next, nil
		}
		w.run(first, yield)
	}
}

// CountPages is the body of an iterator over numbered pages. It ends at a page that says that it is
// the last, or at an empty one that does not say that there is more.
func CountPages[T any, C Number](first C, fetch func(cursor C) (Page[T, C], error)) iter.Seq2[T, error] {
	return count(first, fetch, func([]T) int { return 1 })
}

// CountItems is like [CountPages], for an argument that counts the items before the page.
func CountItems[T any, C Number](first C, fetch func(cursor C) (Page[T, C], error)) iter.Seq2[T, error] {
	return count(first, fetch, func(items []T) int { return len(items) })
}

func count[T any, C Number](first C, fetch func(C) (Page[T, C], error), step func([]T) int) iter.Seq2[T, error] {
	w := walk[T, C]{fetch: fetch, counted: true}
	w.next = func(cursor C, page Page[T, C]) (C, error) {
		if len(page.Items) == 0 && !page.saysMore() {
			return 0, errLastPage
		}
		by := step(page.Items)
		if by == 0 {
			return 0, cutShort("the server says that there is more, but gives no items at offset %v", cursor)
		}
		next := cursor + C(by)
		if next < cursor || int(next-cursor) != by {
			return 0, cutShort("the count after %v does not fit type %T", cursor, cursor)
		}
		return next, nil
	}
	return func(yield func(T, error) bool) { w.run(first, yield) }
}

// ConvertCursor returns a page's Next as the type of the tool's argument, if that can hold it exactly.
func ConvertCursor[To, From Number](next From) (To, error) {
	converted := To(next)
	keepsSign := (converted < 0) == (next < 0)
	if From(converted) != next || !keepsSign {
		return 0, cutShort("the cursor %v does not fit type %T", next, converted)
	}
	return converted, nil
}

var errLastPage = errors.New("last page")

// cutShort is the error of an iterator that cannot go on. A cursor that is text may
// hold a credential, so none is quoted.
func cutShort(format string, args ...any) error {
	reason := fmt.Sprintf(format, args...)
	return fmt.Errorf("cannot reach the last page: %s; check the paginate entry in mcpgen.yaml", reason)
}

// An iterator gives up after so many pages in a row that promise more and bring nothing new.
const (
	maxEmptyPages = 1000
	maxEqualPages = 20
)

// A walk goes from page to page.
type walk[T any, C comparable] struct {
	fetch func(cursor C) (Page[T, C], error)
	// next returns the cursor after a page, or errLastPage, or why it cannot.
	next    func(cursor C, page Page[T, C]) (C, error)
	counted bool
}

func (w walk[T, C]) run(first C, yield func(T, error) bool) {
	if err := w.yieldItems(first, yield); !errors.Is(err, errLastPage) {
		var none T
		yield(none, err)
	}
}

// yieldItems returns errLastPage when the pages end, or the caller has had enough.
// It yields nothing of a page that came with an error, since its items may be partly decoded.
//
// A server that ignores the argument sends one page again and again, and some go back to the first
// page after the last. So a page that equals the first, or the one before it, is an error. Under a
// new cursor it may also be a true page with equal items, so there it is held back until the pages
// change or end.
func (w walk[T, C]) yieldItems(cursor C, yield func(T, error) bool) error {
	var first, previous []T // of the pages that had items
	var held []T
	var before C    // the cursor of the previous page
	stalePages := 0 // in a row, with no new items
	for {
		page, err := w.fetch(cursor)
		if err != nil {
			return err
		}
		isEmpty := len(page.Items) == 0
		repeats := !isEmpty && (reflect.DeepEqual(page.Items, previous) || reflect.DeepEqual(page.Items, first))
		hasNewCursor := !w.counted && page.Next != cursor && cursor != before
		if repeats && !hasNewCursor {
			return cutShort("a page repeats an earlier one")
		}
		next, end := w.after(cursor, page)

		held = append(held, page.Items...)
		stalePages++
		isNew := !isEmpty && !repeats
		if isNew || errors.Is(end, errLastPage) {
			for _, item := range held {
				if !yield(item, nil) {
					return errLastPage
				}
			}
			held, stalePages = held[:0], 0
		}
		switch {
		case end != nil:
			return end
		case repeats && stalePages >= maxEqualPages:
			return cutShort("%d pages in a row repeat an earlier one", maxEqualPages)
		case stalePages >= maxEmptyPages:
			return cutShort("%d pages in a row are empty", maxEmptyPages)
		}
		if !isEmpty {
			previous = page.Items
		}
		if first == nil {
			first = previous
		}
		before, cursor = cursor, next
	}
}

// after returns the cursor that follows a page, or errLastPage, or why there is none.
func (w walk[T, C]) after(cursor C, page Page[T, C]) (C, error) {
	if page.More != nil && !*page.More {
		return cursor, errLastPage
	}
	return w.next(cursor, page)
}

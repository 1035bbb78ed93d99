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

// maxEmptyPages is how many empty pages in a row may promise more.
const maxEmptyPages = 1000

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
func (w walk[T, C]) yieldItems(cursor C, yield func(T, error) bool) error {
	var previous []T
	var before C // the cursor of the previous page
	emptyPages := 0
	for {
		page, err := w.fetch(cursor)
		if err != nil {
			return err
		}
		// A server that ignores the argument sends one page again and again.
		mayBeIgnored := w.counted || page.Next == cursor || cursor == before
		if mayBeIgnored && len(previous) > 0 && reflect.DeepEqual(page.Items, previous) {
			return cutShort("a page repeats the page before it")
		}
		for _, item := range page.Items {
			if !yield(item, nil) {
				return errLastPage
			}
		}
		if page.More != nil && !*page.More {
			return errLastPage
		}
		emptyPages++
		if len(page.Items) > 0 {
			emptyPages = 0
		}
		if emptyPages == maxEmptyPages {
			return cutShort("%d pages in a row are empty", maxEmptyPages)
		}
		previous, before = page.Items, cursor
		cursor, err = w.next(cursor, page)
		if err != nil {
			return err
		}
	}
}

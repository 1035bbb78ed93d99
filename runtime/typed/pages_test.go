package typed_test

import (
	"errors"
	"iter"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime/typed"
)

type numberedPage = typed.Page[int, int8]

type pageWalk func(int8, func(int8) (numberedPage, error)) iter.Seq2[int, error]

func TestPagesEndOrSayWhyNot(t *testing.T) {
	follow, byPage, byItem := typed.FollowCursor[int, int8], typed.CountPages[int, int8], typed.CountItems[int, int8]
	yes, no := new(true), new(false)
	page := func(next int8, more *bool, items ...int) numberedPage {
		return numberedPage{Items: items, Next: next, More: more}
	}
	for name, c := range map[string]struct {
		walk    pageWalk
		first   int8
		pages   []numberedPage
		cursors []int8
		items   []int
		err     string
	}{
		"no cursor ends":      {follow, 0, []numberedPage{page(5, nil, 1), page(0, nil, 2)}, []int8{0, 5}, []int{1, 2}, ""},
		"no more ends":        {follow, 0, []numberedPage{page(5, no, 1)}, []int8{0}, []int{1}, ""},
		"empty but a cursor":  {follow, 0, []numberedPage{page(5, nil), page(0, nil, 2)}, []int8{0, 5}, []int{2}, ""},
		"empty, own cursor":   {follow, 5, []numberedPage{page(5, nil)}, []int8{5}, nil, ""},
		"scroll":              {follow, 5, []numberedPage{page(5, yes, 1), page(5, no, 2)}, []int8{5, 5}, []int{1, 2}, ""},
		"more but no cursor":  {follow, 0, []numberedPage{page(0, yes, 1)}, []int8{0}, []int{1}, "gives no cursor"},
		"own cursor, no more": {follow, 5, []numberedPage{page(5, nil, 1)}, []int8{5}, []int{1}, "already used"},
		"cycle":               {follow, 5, []numberedPage{page(6, yes, 1), page(5, yes, 2)}, []int8{5, 6}, []int{1, 2}, "already used"},
		"cursor ignored":      {follow, 0, []numberedPage{page(5, yes, 1), page(5, yes, 1)}, []int8{0, 5}, []int{1}, "repeats"},
		"repeat after a gap":  {follow, 5, []numberedPage{page(5, yes, 1), page(5, yes), page(5, yes, 1)}, []int8{5, 5, 5}, []int{1}, "repeats"},
		"equal pages":         {follow, 0, []numberedPage{page(5, nil, 1), page(6, nil, 1), page(7, nil, 2), page(0, nil, 2)}, []int8{0, 5, 6, 7}, []int{1, 1, 2, 2}, ""},
		"back to the first":   {byPage, 1, []numberedPage{page(0, nil, 1), page(0, nil, 2), page(0, nil, 1)}, []int8{1, 2, 3}, []int{1, 2}, "repeats"},
		"hidden page":         {byPage, 1, []numberedPage{page(0, yes), page(0, nil, 1), {}}, []int8{1, 2, 3}, []int{1}, ""},
		"page ignored":        {byPage, 0, []numberedPage{page(0, nil, 1), page(0, nil, 1)}, []int8{0, 1}, []int{1}, "repeats"},
		"page overflows":      {byPage, 127, []numberedPage{page(0, nil, 1)}, []int8{127}, []int{1}, "does not fit"},
		"offsets":             {byItem, 0, []numberedPage{page(0, nil, 1, 2), {}}, []int8{0, 2}, []int{1, 2}, ""},
		"offset is stuck":     {byItem, 3, []numberedPage{page(0, yes)}, []int8{3}, nil, "no items at offset 3"},
	} {
		t.Run(name, func(t *testing.T) {
			var cursors []int8
			items, err := collectPages(c.walk(c.first, func(cursor int8) (numberedPage, error) {
				cursors = append(cursors, cursor)
				return c.pages[len(cursors)-1], nil
			}))
			if !slices.Equal(cursors, c.cursors) || !slices.Equal(items, c.items) {
				t.Errorf("asked for %v and got %v, want %v and %v", cursors, items, c.cursors, c.items)
			}
			if (err == nil) != (c.err == "") || (err != nil && !strings.Contains(err.Error(), c.err)) {
				t.Errorf("got the error %v, want %q", err, c.err)
			}
		})
	}
}

func TestEndlessEmptyPagesAreAnError(t *testing.T) {
	_, err := collectPages(typed.CountPages(1, func(int) (typed.Page[int, int], error) {
		return typed.Page[int, int]{More: new(true)}, nil
	}))
	if err == nil || !strings.Contains(err.Error(), "in a row are empty") {
		t.Errorf("got the error %v", err)
	}
}

func TestAnIgnoredCursorThatAlwaysChangesIsAnError(t *testing.T) {
	items, err := collectPages(typed.FollowCursor(0, func(cursor int) (typed.Page[int, int], error) {
		return typed.Page[int, int]{Items: []int{1, 2}, Next: cursor + 1}, nil
	}))
	if !slices.Equal(items, []int{1, 2}) || err == nil || !strings.Contains(err.Error(), "repeat") {
		t.Errorf("got %v and %v", items, err)
	}
}

func TestAFailedPageYieldsOnlyItsError(t *testing.T) {
	failure := errors.New("partly decoded")
	items, err := collectPages(typed.CountPages(1, func(int8) (numberedPage, error) {
		return numberedPage{Items: []int{0}}, failure
	}))
	if items != nil || !errors.Is(err, failure) {
		t.Errorf("got %v and %v", items, err)
	}
}

func TestBreakingOutFetchesNoMore(t *testing.T) {
	calls := 0
	for range typed.CountPages(1, func(int8) (numberedPage, error) {
		calls++
		return numberedPage{Items: []int{calls}}, nil
	}) {
		break
	}
	if calls != 1 {
		t.Errorf("fetched %d pages", calls)
	}
}

func TestConvertCursorIsExact(t *testing.T) {
	if got, err := typed.ConvertCursor[int32](7.0); got != 7 || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	_, fraction := typed.ConvertCursor[int64](1.5)
	_, large := typed.ConvertCursor[int32](int64(math.MaxInt32 + 1))
	_, negative := typed.ConvertCursor[uint64](int64(-1))
	if fraction == nil || large == nil || negative == nil {
		t.Errorf("want three errors, got %v, %v and %v", fraction, large, negative)
	}
}

func collectPages(pages iter.Seq2[int, error]) (items []int, _ error) {
	for item, err := range pages {
		if err != nil {
			return items, err
		}
		items = append(items, item)
	}
	return items, nil
}

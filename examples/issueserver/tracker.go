package main

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

const (
	repository = "garden"
	pageSize   = 2
)

type user struct {
	ID         int    `json:"id"`
	Login      string `json:"login"`
	Maintainer bool   `json:"maintainer"`
}

type issue struct {
	Number    int       `json:"number"`
	Title     string    `json:"title"`
	User      user      `json:"user"`
	Labels    []string  `json:"labels"`
	CreatedAt time.Time `json:"created_at"`
}

type comment struct {
	ID        int       `json:"id"`
	User      user      `json:"user"`
	Body      string    `json:"body"`
	CreatedAt time.Time `json:"created_at"`
}

type tracker struct {
	mu       sync.Mutex
	issues   []issue
	comments map[int][]comment
}

func newTracker() *tracker {
	keeper, visitor, neighbour := user{1, "keeper", true}, user{2, "visitor", false}, user{3, "neighbour", false}
	day := func(n int) time.Time { return time.Date(2026, time.May, n, 9, 0, 0, 0, time.UTC) }
	return &tracker{
		issues: []issue{
			{1, "The sprinkler runs at noon", visitor, []string{"bug"}, day(1)},
			{2, "Plant more thyme", neighbour, []string{}, day(2)},
			{3, "The gate squeaks", visitor, []string{"bug"}, day(3)},
			{4, "Slugs in the lettuce", keeper, []string{}, day(4)},
			{5, "A bench by the pond", neighbour, []string{"idea"}, day(5)},
		},
		comments: map[int][]comment{
			1: {
				{101, neighbour, "It soaked my washing.", day(2)},
				{102, visitor, "Again today.", day(3)},
				{103, keeper, "The timer is set for dawn now.", day(4)},
			},
			3: {{104, keeper, "Which hinge?", day(4)}, {105, visitor, "The lower one.", day(5)}},
			5: {{106, keeper, "Ordered.", day(6)}},
		},
	}
}

func page[T any](all []T, number int) []T {
	start := min((max(number, 1)-1)*pageSize, len(all))
	return append([]T{}, all[start:min(start+pageSize, len(all))]...)
}

func (t *tracker) find(number int) (*issue, error) {
	if number < 1 || number > len(t.issues) {
		return nil, fmt.Errorf("there is no issue %d", number)
	}
	return &t.issues[number-1], nil
}

func (t *tracker) list(args arguments) (any, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return page(t.issues, args.Page), nil
}

func (t *tracker) read(args arguments) (any, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	found, err := t.find(args.IssueNumber)
	switch {
	case err != nil:
		return nil, err
	case args.Operation == "get":
		return *found, nil
	case args.Operation == "get_comments":
		return page(t.comments[found.Number], args.Page), nil
	}
	return nil, fmt.Errorf("there is no method %q", args.Operation)
}

func (t *tracker) addLabel(args arguments) (any, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	found, err := t.find(args.IssueNumber)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(found.Labels, args.Label) {
		found.Labels = append(slices.Clip(found.Labels), args.Label)
	}
	return *found, nil
}

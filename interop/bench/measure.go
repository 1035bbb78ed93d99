package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"
	"time"
)

// A batch performs n operations and returns the time that they took.
type batch func(ctx context.Context, n int) (time.Duration, error)

// repeat shares a batch's operations among concurrent callers.
func repeat(callers int, op operation) batch {
	return func(ctx context.Context, n int) (time.Duration, error) {
		errs := make([]error, callers)
		var wg sync.WaitGroup
		start := time.Now()
		for i := range callers {
			wg.Go(func() {
				for range n / callers {
					if err := op(ctx); err != nil {
						errs[i] = err
						return
					}
				}
			})
		}
		wg.Wait()
		return time.Since(start), errors.Join(errs...)
	}
}

// reconnect times connecting alone. Each session then makes a call, to prove it works.
func reconnect(c client, e endpoint, w workload) batch {
	return func(ctx context.Context, n int) (total time.Duration, err error) {
		for range n {
			if !e.Pooled {
				pooledHTTP.CloseIdleConnections()
			}
			start := time.Now()
			op, session, err := c.connect(ctx, e, w)
			if err != nil {
				return 0, err
			}
			total += time.Since(start)
			if err := errors.Join(op(ctx), session.Close()); err != nil {
				return 0, err
			}
		}
		return total, nil
	}
}

// A contestant is a client, or the floor, on one row.
type contestant struct {
	name           string
	run            batch
	size           int
	micros, allocs []float64 // for one operation, a sample a round
}

// calibrate warms the contestant up, and finds how many operations fill a turn.
func (c *contestant) calibrate(ctx context.Context, callers int, turn time.Duration) error {
	if _, err := c.run(ctx, callers); err != nil {
		return err
	}
	for n := callers; ; n *= 2 {
		elapsed, err := c.run(ctx, n)
		if err != nil || elapsed >= turn/4 {
			c.size = callers * max(1, int(float64(n/callers)*turn.Seconds()/elapsed.Seconds()))
			return err
		}
	}
}

func (c *contestant) takeTurn(ctx context.Context) error {
	var before, after runtime.MemStats
	runtime.GC() // Nobody pays for another's garbage.
	runtime.ReadMemStats(&before)
	elapsed, err := c.run(ctx, c.size)
	runtime.ReadMemStats(&after)
	c.micros = append(c.micros, elapsed.Seconds()*1e6/float64(c.size))
	c.allocs = append(c.allocs, float64(after.Mallocs-before.Mallocs)/float64(c.size))
	return err
}

func median(samples []float64) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// A race holds one row's contestants, each with a server of its own.
type race struct {
	contestants []*contestant
	closers     []io.Closer
}

func (r *race) enter(name string, s script, open func(endpoint) (batch, io.Closer, error)) error {
	e, stop, err := s.start()
	if err != nil {
		return err
	}
	r.closers = append(r.closers, closerFunc(func() error { stop(); return nil }))
	run, session, err := open(e)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if session != nil {
		r.closers = append(r.closers, session)
	}
	r.contestants = append(r.contestants, &contestant{name: name, run: run})
	return nil
}

func (r *race) close() (err error) {
	for _, closer := range slices.Backward(r.closers) {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// race measures a row. It returns the entrants in order, then the floor if the row has one.
func (b *bench) race(ctx context.Context, row row, entrants []client) (_ []*contestant, err error) {
	w, callers := row.work(), max(1, row.callers)
	s, err := b.script(row, w)
	if err != nil {
		return nil, err
	}
	var r race
	defer func() { err = errors.Join(err, r.close()) }()
	for _, c := range entrants {
		open := func(e endpoint) (batch, io.Closer, error) {
			e.Pooled = row.pooled
			if row.connecting {
				return reconnect(c, e, w), nil, nil
			}
			op, session, err := c.connect(ctx, e, w)
			return repeat(callers, op), session, err
		}
		if err := r.enter(c.name, s, open); err != nil {
			return nil, err
		}
	}
	if len(entrants) > 1 && !row.connecting {
		open := func(e endpoint) (batch, io.Closer, error) { return openFloor(ctx, e, s, callers) }
		if err := r.enter("floor", s, open); err != nil {
			return nil, err
		}
	}
	for _, c := range r.contestants {
		if err := c.calibrate(ctx, callers, b.turn); err != nil {
			return nil, fmt.Errorf("%s: %w", c.name, err)
		}
	}
	// The order rotates, so that a drift in the machine's speed falls on all alike.
	for round := range b.rounds {
		for i := range r.contestants {
			c := r.contestants[(round+i)%len(r.contestants)]
			if err := c.takeTurn(ctx); err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
		}
	}
	return r.contestants, nil
}

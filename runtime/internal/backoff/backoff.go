// Package backoff spaces out attempts to reach a server.
package backoff

import (
	"context"
	"math"
	"math/rand/v2"
	"time"
)

// Delay returns the wait after the given number of failures: nothing, then about 0.3 s, 0.9 s
// and so on up to 10 s. Jitter keeps the clients of a restarted server from returning together.
func Delay(failures int) time.Duration {
	if failures <= 0 {
		return 0
	}
	seconds := min(0.1*math.Pow(3, float64(failures)), 10) * (0.75 + rand.Float64()/2)
	return time.Duration(seconds * float64(time.Second))
}

// Sleep waits for d, or until ctx ends, and then returns the cause of ctx, if any.
func Sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

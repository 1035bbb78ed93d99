package runtime_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// subscribeToBays follows count resources, and returns their URIs, sorted, and the function that ends each.
func subscribeToBays(t *testing.T, s *runtime.Session, count int, updates chan string) (uris []string, ends []func()) {
	for i := range count {
		uri := fmt.Sprintf("depot://bays/%04d", i)
		end, err := s.Subscribe(t.Context(), uri, func(changed string) { updates <- uri + " " + changed })
		must(t, err)
		uris, ends = append(uris, uri), append(ends, end)
	}
	return uris, ends
}

// wantEachHeard changes something beneath each resource, and checks that its own subscriber hears, once.
func wantEachHeard(t *testing.T, r *remote, uris []string, updates chan string) {
	t.Helper()
	drained(updates)
	var want []string
	for _, uri := range uris {
		r.server.ResourceUpdated(uri + "/door")
		want = append(want, uri+" "+uri+"/door")
	}
	got := drained(updates)
	slices.Sort(got)
	equal(t, "updates", got, want)
}

func TestManySubscriptionsShareConnections(t *testing.T) {
	inBubble(t, mcptest.Streamable, stateless, func(t *testing.T, r *remote) {
		updates := inbox[string]()
		uris, ends := subscribeToBays(t, r.connect(), 300, updates)
		synctest.Wait()
		if open := len(r.openPaths()); open > 16 {
			t.Errorf("%d connections are open", open)
		}
		wantEachHeard(t, r, uris, updates)

		r.outage(time.Minute)
		time.Sleep(5 * time.Minute) // in which the quiet feeds are replaced too
		wantEachHeard(t, r, uris, updates)

		for _, end := range ends[1:] {
			end()
		}
		r.server.ResourceUpdated(uris[1])
		equal(t, "updates after unsubscribing", drained(updates), nil)
		wantEachHeard(t, r, uris[:1], updates)
		ends[0]()
		synctest.Wait()
		if open := len(r.openPaths()); open > 2 {
			t.Errorf("%d connections are open with no subscription", open)
		}
	})
}

func refuseListens(refuses func(params string) bool) func(context.Context, *mcptest.Request, mcptest.Handler) (any, error) {
	return func(ctx context.Context, req *mcptest.Request, next mcptest.Handler) (any, error) {
		if req.Method == listen && refuses(string(req.Params)) {
			return nil, &runtime.RPCError{Code: runtime.CodeInvalidParams, Message: "not that"}
		}
		return next(ctx, req)
	}
}

func TestServerThatTakesOneResourceAtATime(t *testing.T) {
	inBubble(t, mcptest.Streamable, stateless, func(t *testing.T, r *remote) {
		r.server.Intercept = refuseListens(func(params string) bool { return strings.Count(params, "depot://") > 1 })
		updates := inbox[string]()
		uris, _ := subscribeToBays(t, r.connect(), 40, updates)
		wantEachHeard(t, r, uris, updates)
		equal(t, "listens", len(r.sent(listen)), 41)

		r.outage(time.Second)
		time.Sleep(time.Minute)
		wantEachHeard(t, r, uris, updates)
	})
}

func TestResourceThatIsGoneCostsNoOtherItsSubscription(t *testing.T) {
	inBubble(t, mcptest.Streamable, stateless, func(t *testing.T, r *remote) {
		began := time.Now()
		r.server.Intercept = refuseListens(func(params string) bool {
			return time.Since(began) > time.Minute && strings.Contains(params, "bays/0000")
		})
		logger, warnings := withWarnings()
		updates := inbox[string]()
		session := r.connect(logger)
		uris, _ := subscribeToBays(t, session, 40, updates)
		time.Sleep(2 * time.Minute)
		must(t, session.Reconnect(t.Context()))
		wantEachHeard(t, r, uris[1:], updates)
		if warning := await(t, warnings, "a warning"); !strings.Contains(warning, "bays/0000") {
			t.Errorf("the warning is %s", warning)
		}
	})
}

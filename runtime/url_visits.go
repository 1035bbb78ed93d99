package runtime

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/mcpgen/mcpgen/runtime/internal/wire"
)

// urlVisits are the pages to which one call has sent its user, by id, in the design of 2025-11-25:
// the server refuses the call until they have been visited.
type urlVisits struct{ byID map[string]urlVisit }

type urlVisit struct {
	completed chan struct{}
	forget    func()
}

// visit has the user visit the pages that refusal lists, and returns nil if the call may be repeated.
func (v *urlVisits) visit(ctx context.Context, s *Session, op *operation, refusal error) error {
	if s.config.elicitation == nil {
		return fmt.Errorf("%w; %w", refusal, missingHandler(elicitationFeature.option))
	}
	rpcErr, _ := errors.AsType[*RPCError](refusal)
	pages, err := wire.Value(rpcErr.Data).At("elicitations").List()
	if err != nil || len(pages) == 0 {
		return refusal
	}
	for _, page := range pages {
		var err error
		if earlier, asked := v.byID[page.Get("elicitationId").Text()]; asked {
			err = s.await(ctx, op, earlier.completed) // consent was not completion: the user is still on the page
		} else {
			err = v.ask(ctx, s, page)
		}
		if err != nil {
			return fmt.Errorf("%w: %w", refusal, err)
		}
	}
	return nil
}

func (v *urlVisits) ask(ctx context.Context, s *Session, page wire.Object) error {
	id, completed := page.Get("elicitationId").Text(), make(chan struct{})
	complete := sync.OnceFunc(func() { close(completed) })
	if v.byID == nil {
		v.byID = map[string]urlVisit{}
	}
	v.byID[id] = urlVisit{completed, s.completions.add(func(ended string) {
		if ended == id {
			complete()
		}
	})}
	answer, err := s.awaitHandler(ctx, methodElicit, page.JSON())
	if err == nil && answer.At("action").Text() != string(ElicitAccept) {
		return errors.New("the user did not agree to open the page")
	}
	return err
}

func (v *urlVisits) end() {
	for _, visit := range v.byID {
		visit.forget()
	}
}

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/mcpgen/mcpgen/interop/bench/shop"
	"github.com/mcpgen/mcpgen/runtime"
)

// issue is [shop.Issue] as a peer's user would write it: with no JSON methods at any level.
type issue struct {
	ID                int64             `json:"id"`
	NodeID            string            `json:"node_id"`
	Number            int64             `json:"number"`
	Title             string            `json:"title"`
	Body              string            `json:"body"`
	State             string            `json:"state"`
	Locked            bool              `json:"locked"`
	URL               string            `json:"url"`
	HTMLURL           string            `json:"html_url"`
	CommentsURL       string            `json:"comments_url"`
	User              user              `json:"user"`
	Assignee          *user             `json:"assignee"`
	Labels            []label           `json:"labels"`
	Comments          int64             `json:"comments"`
	AuthorAssociation string            `json:"author_association"`
	Reactions         reactions         `json:"reactions"`
	CreatedAt         runtime.DateTime  `json:"created_at"`
	UpdatedAt         runtime.DateTime  `json:"updated_at"`
	ClosedAt          *runtime.DateTime `json:"closed_at"`
}

type (
	user      shop.User
	label     shop.Label
	reactions shop.Reactions
)

const issueBody = "### What happened\r\n\r\n" +
	"Lamp %d flickers when the dimmer is set below \"evening\", and the app then shows:\r\n\r\n" +
	"```\r\nerror: dimmer <channel 2> refused level 0.15\r\n\tat C:\\Lamps\\dimmer.cfg:12\r\n```\r\n\r\n" +
	"### What I expected\r\n\r\n" +
	"A steady light, as in the café scene of the [manual](https://shop.example/manual#scenes) 💡\r\n\r\n" +
	"- [x] I have searched the other reports\r\n- [ ] I have tried another bulb\r\n\r\n" +
	"It began after the last update, and happens on both of the lamps that we have in the reading room. " +
	"Turning them off at the wall cures it for about an hour."

// tracker holds the issues of every reply, each about 1.8 KB as JSON in a string. Longer replies repeat it.
var tracker = func() []issue {
	issues := make([]issue, 100)
	for i := range issues {
		issues[i] = issueNumbered(int64(4000 + i))
	}
	return issues
}()

func issueNumbered(n int64) issue {
	address := fmt.Sprint("https://api.shop.example/repos/shop/lamps/issues/", n)
	it := issue{
		ID: 2_900_000_000 + 7919*n, NodeID: fmt.Sprintf("I_kwDOLamp%08X", 7919*n), Number: n,
		Title: fmt.Sprintf("The reading lamp, model %d, flickers at low levels", n%250),
		Body:  fmt.Sprintf(issueBody, n), State: "open",
		URL: address, HTMLURL: strings.Replace(address, "api.", "", 1), CommentsURL: address + "/comments",
		User: userNumbered(n % 37), Labels: []label{}, Comments: n % 13, AuthorAssociation: "CONTRIBUTOR",
		Reactions: reactions{TotalCount: n%5 + n%3, Heart: n % 5, Eyes: n % 3},
		CreatedAt: "2026-03-01T09:30:00Z", UpdatedAt: "2026-03-04T16:45:12Z",
	}
	for i := range n % 4 {
		it.Labels = append(it.Labels, label{
			ID: 6_100_000_000 + i, Name: fmt.Sprint("area/", i), Color: "d73a4a", Default: i == 0,
			Description: "Something is not working",
		})
	}
	if n%3 == 0 {
		it.State, it.ClosedAt, it.Assignee = "closed", new(it.UpdatedAt), new(userNumbered(n%5))
	}
	return it
}

func userNumbered(n int64) user {
	login := fmt.Sprint("customer-", n)
	return user{
		Login: login, ID: 5_000_000 + n, NodeID: fmt.Sprintf("U_kgDO%08X", n), Type: "User",
		AvatarURL: fmt.Sprintf("https://avatars.shop.example/u/%d?v=4", n), HTMLURL: "https://shop.example/" + login,
	}
}

func samePointee[T comparable](a, b *T) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}

// equal compares every member but the labels.
func (a *issue) equal(b *issue) bool {
	return a.ID == b.ID && a.NodeID == b.NodeID && a.Number == b.Number && a.Title == b.Title && a.Body == b.Body &&
		a.State == b.State && a.Locked == b.Locked && a.URL == b.URL && a.HTMLURL == b.HTMLURL &&
		a.CommentsURL == b.CommentsURL && a.User == b.User && samePointee(a.Assignee, b.Assignee) &&
		a.Comments == b.Comments && a.AuthorAssociation == b.AuthorAssociation && a.Reactions == b.Reactions &&
		a.CreatedAt == b.CreatedAt && a.UpdatedAt == b.UpdatedAt && samePointee(a.ClosedAt, b.ClosedAt)
}

func areTracked(issues []issue, n int) bool {
	for i := range issues {
		want := &tracker[i%len(tracker)]
		if !issues[i].equal(want) || !slices.Equal(issues[i].Labels, want.Labels) {
			return false
		}
	}
	return len(issues) == n
}

func areTrackedAsGenerated(issues []shop.Issue, n int) bool {
	sameLabel := func(a shop.Label, b label) bool { return label(a) == b }
	for i := range issues {
		g, want := &issues[i], &tracker[i%len(tracker)]
		got := issue{
			ID: g.ID, NodeID: g.NodeID, Number: g.Number, Title: g.Title, Body: g.Body, State: g.State,
			Locked: g.Locked, URL: g.URL, HTMLURL: g.HTMLURL, CommentsURL: g.CommentsURL, User: user(g.User),
			Assignee: (*user)(g.Assignee), Comments: g.Comments, AuthorAssociation: g.AuthorAssociation,
			Reactions: reactions(g.Reactions), CreatedAt: g.CreatedAt, UpdatedAt: g.UpdatedAt, ClosedAt: g.ClosedAt,
		}
		if !got.equal(want) || !slices.EqualFunc(g.Labels, want.Labels, sameLabel) {
			return false
		}
	}
	return len(issues) == n
}

// A spelling writes a value as one kind of server does.
type spelling func(any) ([]byte, error)

func indented(v any) ([]byte, error) { return json.MarshalIndent(v, "", "  ") }

var (
	lineBreak = regexp.MustCompile(`,?\n *`)
	notASCII  = regexp.MustCompile(`[^\x00-\x7f]`)
)

// asPython writes v as Python's json.dumps does: with a space after each comma and colon, and only ASCII.
func asPython(v any) ([]byte, error) {
	text, err := indented(v)
	text = lineBreak.ReplaceAllFunc(text, func(found []byte) []byte {
		if found[0] == ',' {
			return []byte(", ")
		}
		return nil
	})
	return notASCII.ReplaceAllFunc(text, func(character []byte) (escapes []byte) {
		for _, unit := range utf16.Encode([]rune(string(character))) {
			escapes = fmt.Appendf(escapes, `\u%04x`, unit)
		}
		return escapes
	}), err
}

// learnedIssues reads a reply that has only a text block into the type that was learned for it.
func learnedIssues(n int, write spelling) func() workload {
	args := query{"flicker", int64(n)}
	return func() workload {
		return workload{
			tool: "list_issues", arguments: args,
			result: func() (object, error) {
				text, err := write(slices.Repeat(tracker, n/len(tracker)+1)[:n])
				return textResult(string(text)), err
			},
			ours: func(ctx context.Context, c *shop.Client) error {
				res, err := c.ListIssues(ctx, shop.ListIssuesParams{Query: args.Query, Limit: args.Limit})
				return verified(err == nil && areTrackedAsGenerated(res.Output, n), err)
			},
			peer: peerDecode("list_issues", args, func(out *[]issue) bool { return areTracked(*out, n) }),
		}
	}
}

// decodedIssues reads the same reply through Decode, into the same struct as the peers.
func decodedIssues(n int, write spelling) func() workload {
	return func() workload {
		w := learnedIssues(n, write)()
		params := shop.ListIssuesParams{Query: "flicker", Limit: int64(n)}
		w.ours = func(ctx context.Context, c *shop.Client) error {
			res, err := c.Session().CallTool(ctx, w.tool, params)
			if err != nil {
				return err
			}
			var out []issue
			err = res.Decode(&out)
			return verified(areTracked(out, n), err)
		}
		return w
	}
}

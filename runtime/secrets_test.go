package runtime_test

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// secret is in every credential of these tests, and must be in no error and no log.
const secret = "hunter2hunter2"

func wantNoSecret(t *testing.T, where, text, secret string) {
	t.Helper()
	if i := strings.Index(text, secret); i >= 0 {
		t.Errorf("%s shows a secret: …%s…", where, text[max(0, i-150):min(len(text), i+60)])
	}
}

func wantDiscreet(t *testing.T, err error) {
	t.Helper()
	if err == nil {
		t.Fatal("no error")
	}
	wantNoSecret(t, "an error", fmt.Sprintf("%v %+v %q", err, err, err), secret)
}

// blurt answers a call in the way that its name says, repeating text as careless servers do.
func blurt(x *exchange, text string) {
	quoted := strconv.Quote(text)
	x.send(noticeMessage("notifications/message", `{"level":"debug","data":`+quoted+`}`))
	switch x.text("name") {
	case "rpc":
		x.send(errorMessage(x.id, runtime.CodeInternalError, text, quoted))
	case "tool":
		x.reply(`{"isError":true,"content":[{"type":"text","text":` + quoted + `}]}`)
	case "type":
		x.reply(`{"resultType":` + quoted + `}`)
	case "garbled":
		x.reply(`{"content":` + text)
	case "noise":
		x.send("noise " + text)
		x.hold()
	case "crash":
		if x.stage.kind == mcptest.Stdio {
			x.stderr(text)
		}
		x.drop()
	}
}

func provoke(t *testing.T, transport runtime.Transport, opts ...runtime.CallOption) {
	var log logBuffer
	session := connectOver(t, transport, runtime.WithLogger(log.logger()))
	for _, tool := range []string{"rpc", "tool", "type", "garbled", "crash"} {
		wantDiscreet(t, callError(t, session, tool, opts...))
	}
	must(t, session.Ping(guard(t)))
	wantDiscreet(t, callError(t, session, "noise", append(opts, runtime.WithTimeout(300*time.Millisecond))...))
	must(t, session.Close())
	wantNoSecret(t, "the log", log.String(), secret)
	if !strings.Contains(log.String(), "notifications/message") {
		t.Errorf("the log lacks the traffic:\n%s", log.String())
	}
}

type credential struct {
	// userinfo and query go into the URL.
	userinfo, query string
	option          runtime.HTTPOption
}

func (c credential) transport(kind mcptest.Kind, url string) runtime.Transport {
	url = strings.Replace(url, "://", "://"+c.userinfo, 1) + c.query
	if c.option == nil {
		return webTransport(kind, url)
	}
	return webTransport(kind, url, c.option)
}

var credentials = map[string]credential{
	"bearer token": {option: runtime.WithBearerToken(secret)},
	"header":       {option: runtime.WithHeader("X-Depot", secret)},
	"cookie":       {option: runtime.WithHeader("Cookie", "theme=dark; sid="+secret)},
	"token source": {option: runtime.WithTokenSource(oauth2.StaticTokenSource(&oauth2.Token{AccessToken: secret}))},
	"password":     {userinfo: "driver:" + secret + "@"},
	"query":        {query: "?site=north&key=" + secret + "%2F+x"},
}

// everything returns what a debugging server might say of a request.
func everything(r *http.Request) string {
	_, password, _ := r.BasicAuth()
	var sid string
	if cookie, err := r.Cookie("sid"); err == nil {
		sid = cookie.Value
	}
	return fmt.Sprint(r.RequestURI, " ", r.URL.Query(), " ", r.Header, " ", password, " ", sid)
}

func TestCredentialsThatAServerRepeats(t *testing.T) {
	overCases(t, credentials, func(t *testing.T, c credential) {
		for _, kind := range webKinds {
			st := play(t, kind, script{"tools/call": func(x *exchange) {
				if kind != mcptest.SSE && !strings.Contains(everything(x.r), secret) {
					t.Errorf("the credential did not arrive: %s", everything(x.r))
				}
				blurt(x, everything(x.r))
			}})
			provoke(t, c.transport(kind, st.url))
		}
	})
}

func TestCredentialsOfOneCall(t *testing.T) {
	overCases(t, map[string]string{"Authorization": "Authorization", "X-Api-Key": "X-Api-Key", "Cookie": "Cookie"}, func(t *testing.T, name string) {
		st := play(t, mcptest.Streamable, script{"tools/call": func(x *exchange) { blurt(x, everything(x.r)) }})
		provoke(t, st.transport(), runtime.WithHeader(name, secret))
	})
}

func TestCredentialsInFailuresToConnect(t *testing.T) {
	overCases(t, credentials, func(t *testing.T, c credential) {
		for _, kind := range webKinds {
			for _, status := range []int{200, 307, 401, 404, 500} {
				server := &mcptest.Server{Middleware: func(http.Handler) http.Handler {
					return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
						w.Header().Set("Location", "http://127.0.0.1:0"+r.RequestURI)
						http.Error(w, r.URL.RawQuery+r.Header.Get("Authorization")+r.Header.Get("X-Depot"), status)
					})
				}}
				wantDiscreet(t, connectError(t, c.transport(kind, server.Start(t).URL(kind))))
			}
			for _, url := range []string{"http://127.0.0.1:0/", "ws://127.0.0.1:0/", "http://127.0.0.1:x/", "ftp://127.0.0.1:0/%zz"} {
				wantDiscreet(t, connectError(t, c.transport(kind, url)))
			}
		}
	})
}

func TestCredentialsOfAChild(t *testing.T) {
	overCases(t, map[string]func(argv []string) runtime.Transport{
		"variable": func(argv []string) runtime.Transport {
			return runtime.Stdio(argv, runtime.WithEnv("DEPOT_TOKEN", secret))
		},
		"variable of any name": func(argv []string) runtime.Transport {
			return runtime.Stdio(argv, runtime.WithEnv("DEPOT_PAT", secret))
		},
		"password in a variable": func(argv []string) runtime.Transport {
			return runtime.Stdio(argv, runtime.WithEnv("DATABASE_URL", "postgres://driver:"+secret+"@db/depot"))
		},
		"flag":        func(argv []string) runtime.Transport { return runtime.Stdio(append(argv, "--api-key", secret)) },
		"flag with =": func(argv []string) runtime.Transport { return runtime.Stdio(append(argv, "--token="+secret)) },
		"URL argument": func(argv []string) runtime.Transport {
			return runtime.Stdio(append(argv, "postgres://driver:"+secret+"@db"))
		},
		"header argument": func(argv []string) runtime.Transport {
			return runtime.Stdio(append(argv, "--header", "Authorization: Bearer "+secret))
		},
	}, func(t *testing.T, transport func([]string) runtime.Transport) {
		st := play(t, mcptest.Stdio, script{"tools/call": func(x *exchange) { blurt(x, "cannot log in with "+secret) }})
		provoke(t, transport(st.command()))
	})
}

func TestSessionIDStaysOutOfErrorsAndLogs(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Streamable, script{
		"initialize": func(x *exchange) {
			x.w.Header().Set("Mcp-Session-Id", secret)
			x.reply(greeting(handshake, `{}`))
		},
		"tools/call": func(x *exchange) { blurt(x, everything(x.r)) },
	})
	provoke(t, st.transport())
}

func TestCredentialsInAResourceURI(t *testing.T) {
	t.Parallel()
	session, uri := play(t, mcptest.WebSocket, script{"resources/subscribe": failing(1, "no")}).connect(), "postgres://driver:"+secret+"@db/bays"
	_, err := session.ReadResource(guard(t), uri)
	wantDiscreet(t, err)
	_, err = session.Subscribe(guard(t), uri, func(string) {})
	wantDiscreet(t, err)
}

func TestMaskingLeavesAnErrorsDataAlone(t *testing.T) {
	t.Parallel()
	// Data is for programs, and no message shows it. Any header's value counts as a secret, however ordinary.
	const data = `{"tenant":"northern","account":12345678}`
	st := play(t, mcptest.WebSocket, script{"tools/call": func(x *exchange) { x.send(errorMessage(x.id, 1, "over quota", data)) }})
	session := connectOver(t, runtime.WebSocket(st.url, runtime.WithHeader("X-Tenant", "northern"), runtime.WithHeader("X-Account", "12345678")))
	equal(t, "data", string(wantAs[*runtime.RPCError](t, callError(t, session, "any")).Data), data)
}

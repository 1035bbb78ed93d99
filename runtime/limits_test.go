package runtime_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	goruntime "runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

// The tests here that count what the whole process uses do not run in parallel.

const mebibyte = 1 << 20

// skipIfRacing leaves a case to runs without the race detector, such as interop's.
// It would teach the detector nothing new, and scanning so many bytes takes it seconds.
func skipIfRacing(t *testing.T, redundant bool) {
	build, _ := debug.ReadBuildInfo()
	if redundant && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("runs without -race")
	}
}

// memoryUse returns all that has ever been allocated, and what is held now.
func memoryUse() (ever, held int64) {
	var stats goruntime.MemStats
	goruntime.GC()
	goruntime.ReadMemStats(&stats)
	return int64(stats.TotalAlloc + stats.StackSys), int64(stats.HeapAlloc + stats.StackInuse)
}

// pour sends one message of head and then times copies of fill, without building it in memory.
func pour(x *exchange, head, fill string, times int, tail string) {
	var w io.Writer
	switch x.stage.kind {
	case mcptest.Stdio:
		x.write(head)
		x.order(puppetOrder{Op: opStdout, Data: []byte(fill), N: times})
		x.write(tail + "\n")
		return
	case mcptest.WebSocket:
		frame, err := x.socket.NextWriter(websocket.TextMessage)
		if err != nil {
			return
		}
		defer frame.Close()
		w = frame
	case mcptest.StreamableJSON:
		x.respond(http.StatusOK, "application/json", "")
		w = x.w
	default:
		head, tail = "data: "+head, tail+"\n\n"
		// What this server allocates counts against the client, so it makes no copies and stops with the stream.
		x.write(head)
		for ; times > 0 && !x.abandoned(); times-- {
			x.write(fill)
		}
		x.write(tail)
		return
	}
	writeTimes(w, []byte(head), 1)
	writeTimes(w, []byte(fill), times)
	writeTimes(w, []byte(tail), 1)
}

// abandoned reports whether the client has left the request, or the stream that carries its reply.
func (x *exchange) abandoned() bool {
	if x.link != nil {
		select {
		case <-x.gone:
			return true
		default:
		}
	}
	return x.r.Context().Err() != nil
}

// TestHostileSizes also runs under a real cap on memory, in interop/soak.
func TestHostileSizes(t *testing.T) {
	for _, c := range []struct {
		name, mention string
		kinds         []mcptest.Kind
		answer        func(*exchange)
	}{
		{"endless line", "64 MiB", allKinds, func(x *exchange) {
			pour(x, `{"jsonrpc":"2.0","id":`+x.id+`,"result":{"content":[{"type":"text","text":"`, strings.Repeat("x", 64<<10), 16<<10, "")
		}},
		{"endless event", "64 MiB", []mcptest.Kind{mcptest.Streamable}, func(x *exchange) {
			pour(x, "\n", "data: "+strings.Repeat("x", 64<<10)+"\n", 16<<10, "")
		}},
		{"a million deep", "", allKinds, func(x *exchange) {
			x.reply(`{"structuredContent":` + strings.Repeat(`[`, 1e6) + strings.Repeat(`]`, 1e6) + `}`)
		}},
		{"a million deep before its id", "", allKinds, func(x *exchange) {
			x.send(`{"result":` + strings.Repeat(`{"a":`, 1e6) + `1` + strings.Repeat(`}`, 1e6) + `,"jsonrpc":"2.0","id":` + x.id + `}`)
		}},
		{"an error a million deep", "", allKinds, func(x *exchange) {
			x.send(errorMessage(x.id, 1, "deep", strings.Repeat(`[`, 1e6)+strings.Repeat(`]`, 1e6)))
		}},
		{"twenty million blocks", "1,000,000", []mcptest.Kind{mcptest.StreamableJSON}, func(x *exchange) {
			pour(x, `{"jsonrpc":"2.0","result":{"content":[`, strings.Repeat("{},", 20<<10), 1<<10, `{}]},"id":`+x.id+`}`)
		}},
		{"a batch of eight million", "", []mcptest.Kind{mcptest.StreamableJSON}, func(x *exchange) {
			pour(x, "[", strings.Repeat("1,", 8<<10), 1<<10, "1]")
		}},
	} {
		for _, kind := range c.kinds {
			t.Run(c.name+"/"+string(kind), func(t *testing.T) {
				skipIfRacing(t, kind != mcptest.Stdio)
				st := play(t, kind, script{"tools/call": firstTime(c.answer)})
				session := st.connect()
				before, _ := memoryUse()
				err := callError(t, session, "any")
				if after, _ := memoryUse(); after-before > 512*mebibyte {
					t.Errorf("refusing it took %d MiB", (after-before)/mebibyte)
				}
				wantIs(t, err, runtime.ErrOutcomeUnknown)
				wantMention(t, err, c.mention)
				if len(err.Error()) > 4096 {
					t.Errorf("the message is %d bytes long", len(err.Error()))
				}
				wantText(t, session, "any", "ok")
				st.wantCount("tools/call", 2)
			})
		}
	}
}

func TestLargeReply(t *testing.T) {
	overKinds(t, allKinds, func(t *testing.T, kind mcptest.Kind) {
		fill := strings.Repeat("0123456789", 1000)
		st := play(t, kind, script{"tools/call": func(x *exchange) {
			pour(x, `{"jsonrpc":"2.0","id":`+x.id+`,"result":{"content":[{"type":"text","text":"`, fill, 300, `"}]}}`)
		}})
		wantText(t, st.connect(), "any", strings.Repeat(fill, 300))
	})
}

func TestFloodBehindAStuckHandler(t *testing.T) {
	padding := strings.Repeat("x", 128<<10)
	const notices = 256 // 32 MiB, which is twice what may be queued
	for name, notice := range map[string]func(x *exchange, n int) string{
		"logs": func(*exchange, int) string {
			return noticeMessage("notifications/message", `{"level":"info","data":"`+padding+`"}`)
		},
		"logs in padded batches": func(*exchange, int) string {
			return `[` + noticeMessage("notifications/message", `{"level":"info","data":1}`) + `,"` + padding + `"]`
		},
		"progress": func(x *exchange, n int) string {
			return noticeMessage("notifications/progress", fmt.Sprintf(`{"progressToken":%s,"progress":%d,"message":"%s"}`, jsonAt(x.params, "_meta", "progressToken"), n, padding))
		},
		"updates": func(_ *exchange, n int) string {
			return noticeMessage("notifications/resources/updated", fmt.Sprintf(`{"uri":"depot://a/%d%s"}`, n, padding))
		},
	} {
		t.Run(name, func(t *testing.T) {
			skipIfRacing(t, name != "logs")
			st := play(t, mcptest.Streamable, script{"tools/call": func(x *exchange) {
				x.send(toolsChanged)
				for n := range notices {
					x.send(notice(x, n))
				}
				x.send(noticeMessage("notifications/prompts/list_changed", `{}`))
				x.usual()
			}})
			release, changes := make(chan struct{}), inbox[runtime.List]()
			logger, _ := withWarnings()
			session := st.connect(logger, runtime.WithLogHandler(func(runtime.LogMessage) {}), runtime.WithListChanged(func(list runtime.List) {
				<-release
				changes <- list
			}))
			_, err := session.Subscribe(guard(t), "depot://a", func(string) {})
			must(t, err)

			_, before := memoryUse()
			wantText(t, session, "any", "ok", runtime.WithProgress(func(runtime.Progress) {}))
			if _, after := memoryUse(); after-before > 24*mebibyte {
				t.Errorf("the backlog holds %d MiB", (after-before)/mebibyte)
			}
			close(release)
			wantNext(t, changes, runtime.ListTools, runtime.ListPrompts)
		})
	}
}

func TestFloodOfServerRequests(t *testing.T) {
	for _, kind := range streamKinds {
		t.Run(string(kind), func(t *testing.T) {
			const requests = 1000
			var answering atomic.Int32
			st := play(t, kind, script{
				"tools/call": func(x *exchange) {
					var flood []string
					for n := range requests {
						flood = append(flood, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"ping"}`, n))
					}
					x.send("[" + strings.Join(flood, ",") + "]")
					x.usual()
				},
				// Over HTTP each unacknowledged answer costs the client a connection.
				onResponse: func(x *exchange) {
					if x.w != nil {
						if answering.Add(1) == 500 {
							t.Error("500 connections carry answers at once; many systems allow a process 1,024 in all")
						}
						x.block()
					}
				},
			})
			session := st.connect()
			wantText(t, session, "any", "ok")
			for range 50 {
				must(t, session.Ping(guard(t)))
			}
			must(t, session.Close())
		})
	}
}

func TestNothingOutlivesClose(t *testing.T) {
	eachPairing(t, []string{handshake, stateless}, func(t *testing.T, p *pairing) {
		wait, began, _ := waiter()
		p.tool("wait", wait)
		p.tool("think", func(ctx context.Context, req *mcptest.Request) (string, error) { return req.Sample(ctx, "") })
		descriptors, goroutines := openDescriptors(t), goleak.IgnoreCurrent()
		p.start()

		// The session is closed after a reconnect, with a call, a question and two feeds open.
		asked, back, ctx := inbox[bool](), inbox[bool](), guard(t)
		session := p.connect(runtime.WithListChanged(func(runtime.List) {}),
			runtime.WithSampling(func(ctx context.Context, _ *runtime.SamplingRequest) (*runtime.SamplingResult, error) {
				asked <- true
				<-ctx.Done()
				return nil, ctx.Err()
			}))
		session.OnReconnect(func() { back <- true })
		_, err := session.Subscribe(ctx, "depot://a", func(string) {})
		must(t, err)
		p.server.ExpireSessions()
		await(t, back, "the reconnect")
		calls := []<-chan error{callInBackground(ctx, session, "wait"), callInBackground(ctx, session, "think")}
		await(t, began, "the tool")
		await(t, asked, "the question")
		must(t, session.Close())
		for _, call := range calls {
			wantIs(t, <-call, runtime.ErrClosed)
		}
		_ = connectError(t, p.transport(), runtime.WithProtocolVersion("2024-11-05"))

		// The server's side of each connection ends only if the client has closed its own.
		goleak.VerifyNone(t, goroutines, goleak.IgnoreAnyFunction("net.(*TCPListener).Accept"),
			goleak.IgnoreAnyFunction("github.com/mcpgen/mcpgen/runtime/mcptest.(*job).ask"))
		p.server.Close()
		if now := openDescriptors(t); now > descriptors {
			t.Errorf("%d descriptors are open, and %d were before", now, descriptors)
		}
	})
}

func TestHandlersThatMisbehave(t *testing.T) {
	overEras(t, func(t *testing.T, p *pairing) {
		p.tool("chat", chatter)
		p.tool("think", func(ctx context.Context, req *mcptest.Request) (string, error) { return req.Sample(ctx, "") })
		var log logBuffer
		logs, asked, closed := inbox[string](), inbox[bool](), inbox[error]()
		session := p.connect(runtime.WithLogger(log.logger()),
			runtime.WithLogHandler(func(runtime.LogMessage) { panic("no paper") }), runtime.WithLogHandler(logsInto(logs)),
			runtime.WithSampling(func(context.Context, *runtime.SamplingRequest) (*runtime.SamplingResult, error) {
				asked <- true
				<-t.Context().Done() // deaf to its own context
				return nil, nil
			}))
		wantText(t, session, "chat", "chatted")
		wantNext(t, logs, "debug looking", `error {"bay":7}`)
		if !strings.Contains(log.String(), "no paper") {
			t.Error("the panic was not logged")
		}

		call := callInBackground(guard(t), session, "think")
		await(t, asked, "the question")
		session.OnLog(func(runtime.LogMessage) { closed <- session.Close() })
		_, _ = session.CallTool(guard(t), "chat", nil)
		must(t, await(t, closed, "Close from a handler"))
		wantIs(t, await(t, call, "the call whose handler is stuck"), runtime.ErrClosed)
	})
}

func TestListingIsLimitedInBytes(t *testing.T) {
	skipIfRacing(t, true)
	padding := strings.Repeat("x", 8*mebibyte)
	st := play(t, mcptest.StreamableJSON, script{"prompts/list": func(x *exchange) {
		x.reply(fmt.Sprintf(`{"prompts":[{"name":"p%d","description":"%s"}],"nextCursor":"%[1]d"}`, x.n, padding))
	}})
	var last error
	for _, last = range st.connect().Prompts(guard(t)) {
	}
	wantMention(t, last, "128 MiB")
	st.wantCount("prompts/list", 16)
}

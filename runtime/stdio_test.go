package runtime_test

import (
	"context"
	"io/fs"
	"os/exec"
	"path/filepath"
	goruntime "runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
)

func TestStdoutNoiseIsSkipped(t *testing.T) {
	overCases(t, map[string]string{
		"banner":           "Starting the depot server v4…\n",
		"blank lines":      "\n\r\n  \n",
		"a brace":          "{ not json\n",
		"a JSON log line":  `{"level":"info","msg":"ready"}` + "\n",
		"a log with an id": `{"id":1,"msg":"worker up"}` + "\n" + `{"id":2,"msg":"worker up"}` + "\n" + `{"id":3,"msg":"up"}` + "\n",
		"an access log":    `{"method":"GET","id":"r1","status":200}` + "\n",
		"a bracket":        "[INFO] ready\n[]\n[1,2]\n",
		"scalars":          "null\n42\n\"text\"\ntrue\n",
		"binary":           "\x00\xff\xfe\x1b[31m\n",
	}, func(t *testing.T, noise string) {
		noisy := func(x *exchange) {
			x.write(noise)
			x.usual()
		}
		st := play(t, mcptest.Stdio, script{onStart: noisy, "initialize": noisy, "tools/call": noisy})
		var log logBuffer
		wantWorking(t, st.connect(runtime.WithLogger(log.logger())), handshake)
		if strings.HasPrefix(noise, "Starting") && !strings.Contains(log.String(), "depot server") {
			t.Errorf("the banner is not in the log:\n%s", log.String())
		}
	})
}

func TestStdoutFraming(t *testing.T) {
	overCases(t, map[string]func(x *exchange, message string){
		"CRLF":            func(x *exchange, m string) { x.write(m + "\r\n") },
		"byte-order mark": func(x *exchange, m string) { x.write("\ufeff" + m + "\n") },
		"padding":         func(x *exchange, m string) { x.write(" \t" + m + " \n") },
		"a byte at a time": func(x *exchange, m string) {
			for i := range len(m) {
				x.write(m[i : i+1])
			}
			x.write("\n")
		},
		"no newline before exit": func(x *exchange, m string) {
			x.write(m)
			x.exit(0)
		},
		"reply, then exit at once": func(x *exchange, m string) {
			x.write(m + "\n")
			x.exit(1)
		},
	}, func(t *testing.T, write func(*exchange, string)) {
		st := play(t, mcptest.Stdio, script{"tools/call": func(x *exchange) { write(x, resultMessage(x.id, textJSON("Zürich"))) }})
		wantText(t, st.connect(), "any", "Zürich")
	})
}

func TestStderrIsDrainedAndItsTailKept(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Stdio, script{"tools/call": func(x *exchange) {
		x.stderr("first words\n" + strings.Repeat("chatter chatter chatter\n", 20000))
		if x.n == 1 {
			x.usual()
			return
		}
		x.stderr("\x1b[31mlast words\x1b]0;title\a\n")
		x.exit(7)
	}})
	session := st.connect()
	wantText(t, session, "any", "ok")

	err := callError(t, session, "any")
	wantIs(t, err, runtime.ErrOutcomeUnknown)
	exit := wantAs[*runtime.ExitError](t, err)
	equal(t, "status", exit.Status, 7)
	wantMention(t, err, "last words", "7")
	if len(exit.Stderr) > 64<<10 || strings.Contains(exit.Stderr, "first words") {
		t.Errorf("kept %d bytes of stderr", len(exit.Stderr))
	}
	if strings.ContainsAny(err.Error(), "\x1b\a") {
		t.Error("the message holds terminal escapes")
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestStderrIsCopied(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Stdio, script{onEOF: func(x *exchange) {
		x.stderr("goodbye\n")
		x.exit(0)
	}})
	var copied logBuffer
	must(t, connectOver(t, runtime.Stdio(st.command(), runtime.WithStderr(&copied))).Close())
	equal(t, "stderr", copied.String(), "goodbye\n")
}

func TestStderrWriterThatFails(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Stdio, script{"tools/call": func(x *exchange) {
		x.stderr(strings.Repeat("chatter\n", 100000))
		x.usual()
	}})
	broken := writerFunc(func([]byte) (int, error) { return 0, fs.ErrClosed })
	wantText(t, connectOver(t, runtime.Stdio(st.command(), runtime.WithStderr(broken))), "any", "ok")
}

func TestStderrWriterThatBlocksDoesNotHangClose(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Stdio, script{onStart: func(x *exchange) { x.stderr("hello\n") }})
	stuck := writerFunc(func(p []byte) (int, error) {
		<-t.Context().Done()
		return len(p), nil
	})
	session := connectOver(t, runtime.Stdio(st.command(), runtime.WithStderr(stuck)))
	wantText(t, session, "any", "ok")
	_ = await(t, background(session.Close), "Close")
}

func TestServerThatStopsReading(t *testing.T) {
	overKinds(t, probedKinds, func(t *testing.T, kind mcptest.Kind) {
		deaf := make(chan struct{})
		st := play(t, kind, script{"notifications/initialized": func(x *exchange) {
			close(deaf)
			<-x.stage.ending
		}})
		session := st.connect()
		await(t, deaf, "the server to stop reading")

		// Together these overfill any pipe or socket buffer.
		args := map[string]string{"padding": strings.Repeat("x", 1<<20)}
		var calls []<-chan error
		for range 12 {
			calls = append(calls, background(func() error {
				_, err := session.CallTool(t.Context(), "any", args, runtime.WithTimeout(200*time.Millisecond))
				return err
			}))
		}
		for _, call := range calls {
			wantIs(t, await(t, call, "a call to time out"), context.DeadlineExceeded)
		}
		_ = await(t, background(session.Close), "Close")
	})
}

func TestCancelledWriteLeavesTheStreamWhole(t *testing.T) {
	overKinds(t, probedKinds, func(t *testing.T, kind mcptest.Kind) {
		resume := make(chan struct{})
		st := play(t, kind, script{"notifications/initialized": func(*exchange) { <-resume }})
		session := st.connect()
		args := map[string]string{"padding": strings.Repeat("x", 1<<20)}
		_, err := session.CallTool(guard(t), "any", args, runtime.WithTimeout(100*time.Millisecond))
		wantIs(t, err, context.DeadlineExceeded)

		// The stage fails the test on half a message.
		close(resume)
		wantText(t, session, "any", "ok")
	})
}

func TestChildExitFailsEveryPendingCall(t *testing.T) {
	t.Parallel()
	const callers = 8
	st := play(t, mcptest.Stdio, script{"tools/call": func(x *exchange) {
		if x.n == callers {
			x.stderr("out of memory\n")
			x.exit(42)
		} else if x.n > callers {
			x.usual()
		}
	}})
	session := st.connect()
	var calls []<-chan error
	for range callers {
		calls = append(calls, callInBackground(guard(t), session, "any"))
	}
	for _, call := range calls {
		err := <-call
		wantIs(t, err, runtime.ErrOutcomeUnknown)
		exit := wantAs[*runtime.ExitError](t, err)
		equal(t, "exit", []any{exit.Status, strings.TrimSpace(exit.Stderr)}, []any{42, "out of memory"})
	}
	wantText(t, session, "any", "ok")
	st.wantCount("tools/call", callers+1)
}

func TestChildThatClosesStdoutAndLivesOn(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Stdio, script{
		"tools/call": firstTime(func(x *exchange) { x.do(opCloseStdout) }),
		onEOF: func(x *exchange) {
			if x.index > 0 {
				x.usual()
			}
		},
	})
	session := st.connect()
	wantIs(t, callError(t, session, "any"), runtime.ErrOutcomeUnknown)
	wantText(t, session, "any", "ok")
	await(t, await(t, st.started, "the child").gone, "the mute child to be ended")
}

func TestChildThatClosesStdinAndLivesOn(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Stdio, script{"tools/call": firstTime(func(x *exchange) {
		x.do(opCloseStdin)
		x.usual()
		<-x.gone
	})})
	session := st.connect()
	wantText(t, session, "any", "ok")
	// Not a byte of this call can be written, so it is safe to send to a new child.
	wantText(t, session, "any", "ok")
	st.wantCount(onStart, 2)
}

func TestChildThatExitsAtOnce(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Stdio, script{onStart: func(x *exchange) {
		x.stderr("DEPOT_KEY is not set\n")
		x.exit(2)
	}})
	err := connectError(t, st.transport())
	equal(t, "status", wantAs[*runtime.ExitError](t, err).Status, 2)
	wantMention(t, err, "DEPOT_KEY is not set")
	if n := st.count(onStart); n > 2 {
		t.Errorf("started %d times; the probe excuses only one restart", n)
	}
}

func TestSilentChildIsReportedWithItsStderr(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Stdio, script{
		discover:     func(x *exchange) { x.stderr("Ok to proceed? (y)\n") },
		"initialize": (*exchange).hold,
	})
	ctx, expire := expiring(t)
	_, err := runtime.Connect(ctx, runtime.Stdio(st.command(), runtime.WithStderr(writerFunc(func(p []byte) (int, error) {
		expire()
		return len(p), nil
	}))), runtime.WithConnectTimeout(0))
	wantIs(t, err, context.DeadlineExceeded)
	wantMention(t, err, "Ok to proceed?")
}

func TestCommandThatCannotStart(t *testing.T) {
	t.Parallel()
	err := connectError(t, runtime.Stdio([]string{"mcpgen-no-such-program"}))
	wantIs(t, err, exec.ErrNotFound)
	wantMention(t, err, "mcpgen-no-such-program")

	missing := filepath.Join(t.TempDir(), "missing")
	wantMention(t, connectError(t, runtime.Stdio([]string{missing})), "missing")
	wantMention(t, connectError(t, runtime.Stdio(puppetCommand(roleServer, ""), runtime.WithDir(missing))), "missing")
	wantMention(t, connectError(t, runtime.Stdio(nil)), "command")
}

func TestConnectContextDoesNotBoundTheSession(t *testing.T) {
	overPairings(t, func(t *testing.T, p *pairing) {
		ctx, cancel := context.WithCancel(guard(t))
		session, err := runtime.Connect(ctx, p.transport())
		must(t, err)
		defer session.Close()
		cancel()
		wantText(t, session, "hello", "hello")
		wantText(t, session, "hello", "hello")
		equal(t, "handshakes", len(p.sent("initialize")), p.handshakes(1))
	})
}

func TestCloseGivesAChildTimeToFinish(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Stdio, nil)
	must(t, st.connect().Close())
	st.wantCount(onEOF, 1)
}

func TestCloseEndsAStubbornProcessTree(t *testing.T) {
	type tree struct {
		role       string
		start, eof func(*exchange)
		processes  int
	}
	linger := func(*exchange) {}
	stubborn := func(x *exchange) { x.do(opIgnoreTerm) }
	spawn := func(x *exchange) { x.do(opSpawn) }
	trees := map[string]tree{
		"ignores EOF":                     {roleServer, linger, linger, 1},
		"ignores EOF and TERM":            {roleServer, stubborn, linger, 1},
		"behind a launcher":               {roleLauncher, linger, linger, 1},
		"behind a launcher, ignores TERM": {roleLauncher, stubborn, linger, 1},
		"exits and leaves a grandchild":   {roleServer, spawn, (*exchange).usual, 2},
	}
	if goruntime.GOOS != "darwin" { // which cannot list a process's children
		trees["leaves one in another group"] = tree{roleServer, func(x *exchange) { x.do(opSpawnApart) }, (*exchange).usual, 2}
	}
	overCases(t, trees, func(t *testing.T, c tree) {
		st := play(t, mcptest.Stdio, script{onStart: c.start, onEOF: c.eof})
		session := connectOver(t, runtime.Stdio(puppetCommand(c.role, st.url)))
		var links []*link
		for range c.processes {
			links = append(links, await(t, st.started, "a process"))
		}
		_ = await(t, background(session.Close), "Close")
		if c.role == roleServer {
			wantReaped(t, links[0].process.PID)
		}
		for _, l := range links {
			await(t, l.gone, "the "+l.process.Role+" to end")
		}
	})
}

func TestChildExitIsSeenThoughAGrandchildHoldsThePipes(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Stdio, script{
		onStart:      firstTime(func(x *exchange) { x.do(opSpawn) }),
		"tools/call": firstTime((*exchange).drop),
	})
	session := st.connect()
	child, grandchild := await(t, st.started, "the child"), await(t, st.started, "the grandchild")
	equal(t, "status", wantAs[*runtime.ExitError](t, callError(t, session, "any")).Status, 3)
	wantText(t, session, "any", "ok")
	await(t, grandchild.gone, "the orphan to be ended")
	wantReaped(t, child.process.PID)
}

func TestCloseFromManyGoroutines(t *testing.T) {
	t.Parallel()
	st := play(t, mcptest.Stdio, nil)
	session := st.connect()
	pid := await(t, st.started, "the child").process.PID
	var closers sync.WaitGroup
	for range 8 {
		closers.Go(func() {
			if err := session.Close(); err != nil {
				t.Error(err)
			}
			wantReaped(t, pid)
		})
	}
	closers.Wait()
}

func TestChildEnvironment(t *testing.T) {
	t.Setenv("DEPOT_CLOUD_SECRET", "for the parent only")
	t.Setenv("HTTPS_PROXY", "http://127.0.0.1:0")
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	st := play(t, mcptest.Stdio, nil)

	connectOver(t, runtime.Stdio(st.command(), runtime.WithEnv("DEPOT_SITE", "a=b c"), runtime.WithDir(dir)))
	child := await(t, st.started, "the child").process
	equal(t, "folder", child.Dir, dir)
	for setting, want := range map[string]bool{
		"DEPOT_SITE=a=b c": true, "HTTPS_PROXY=http://127.0.0.1:0": true, "DEPOT_CLOUD_SECRET=for the parent only": false,
	} {
		equal(t, "child has "+setting, slices.Contains(child.Env, setting), want)
	}

	connectOver(t, runtime.Stdio(st.command(), runtime.WithInheritedEnv(), runtime.WithDir(dir)))
	child = await(t, st.started, "the child").process
	equal(t, "PWD names the child's folder", slices.Contains(child.Env, "PWD="+dir), goruntime.GOOS != "windows")
	equal(t, "child inherits", slices.Contains(child.Env, "DEPOT_CLOUD_SECRET=for the parent only"), true)
}

// Bench measures a generated client beside the official Go SDK, mcp-go and the
// floor, a loop that moves the same bytes and decodes nothing. It also times
// generating and compiling. It prints Markdown tables, and exits 1 if a target
// is missed.
//
//	go run ./bench
//	go run ./bench -rows 'JSON as text|Compiling'
//	go run ./bench -rows 'HTTP, 1 item$' -cpuprofile cpu.prof
//
// Allocations are given for mcpgen, the Go SDK and mcp-go, in that order. A
// speed-up is against the faster peer. Neither peer has a WebSocket transport,
// so each is given a small one over gorilla/websocket.
package main

//go:generate go run -C ../.. ./cmd/mcpgen -o interop/bench/shop

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"time"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
)

type bench struct {
	rows                   *regexp.Regexp
	rounds                 int
	turn                   time.Duration
	cpuProfile, memProfile string
	baseline               string

	out              io.Writer
	root, tempDir    string
	measured, missed int
}

func main() {
	b := bench{out: os.Stdout, rows: regexp.MustCompile("")}
	flag.TextVar(b.rows, "rows", b.rows, "measure only the rows whose \"TABLE: ROW\" matches this `regexp`")
	flag.IntVar(&b.rounds, "rounds", 9, "turns for each client on each row")
	flag.DurationVar(&b.turn, "turn", 70*time.Millisecond, "length of a turn")
	flag.StringVar(&b.cpuProfile, "cpuprofile", "", "run only mcpgen's client, and write its CPU profile to `file`")
	flag.StringVar(&b.memProfile, "memprofile", "", "run only mcpgen's client, and write all its allocations to `file`")
	flag.StringVar(&b.baseline, "baseline", "e438dea", "the `commit` that compile times are compared with")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	switch {
	case os.Getenv(peakEnv) != "":
		err = runPeakJob(ctx, os.Getenv(peakEnv))
	case os.Getenv(usageEnv) != "":
		err = printUsage(ctx, flag.Args())
	default:
		err = b.run(ctx)
	}
	stop()
	switch {
	case err != nil:
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	case b.missed > 0:
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context) (err error) {
	if b.rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	b.root, err = referee.FindRoot()
	if err != nil {
		return err
	}
	b.tempDir, err = os.MkdirTemp("", "mcpgen-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.tempDir)) }()
	if err := b.buildCanned(); err != nil {
		return err
	}
	fmt.Fprintf(b.out, "%s on %s/%s, %d cores; medians of %d rounds\n",
		runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0), b.rounds)
	tables := []func(context.Context) error{
		b.allCallTables, b.memoryTable, b.compileTable,
		b.generationTable, b.generationMemoryTable, b.scalingTable, b.sizeTable,
	}
	if b.cpuProfile != "" || b.memProfile != "" {
		tables = []func(context.Context) error{b.profile}
	}
	for _, table := range tables {
		if err := table(ctx); err != nil {
			return err
		}
	}
	if b.measured == 0 {
		return fmt.Errorf("no row matches -rows %q; a row is named like %q", b.rows, "JSON as text: stdio, 2 issues")
	}
	fmt.Fprintf(b.out, "\nRows measured: %d. Targets missed: %d.\n", b.measured, b.missed)
	return nil
}

// sample returns the median of a few runs of a slow measurement.
func (b *bench) sample(measure func() (float64, error)) (float64, error) {
	samples := make([]float64, min(b.rounds, 3))
	for i := range samples {
		value, err := measure()
		if err != nil {
			return 0, err
		}
		samples[i] = value
	}
	return median(samples), nil
}

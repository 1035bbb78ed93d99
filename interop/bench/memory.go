package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
)

const (
	// peakItems makes a reply of about 12 MB, which is within every client's limit.
	peakItems  = 30_000
	peakTarget = 4
	// peakEnv holds a peakJob for a child process.
	peakEnv = "MCPGEN_BENCH_PEAK"
)

// A peakJob is one large call, made in a fresh process so that its memory is the call's alone.
type peakJob struct {
	Client   int
	Endpoint endpoint
}

func (b *bench) memoryTable(ctx context.Context) error {
	if runtime.GOOS != "linux" {
		fmt.Fprintln(b.out, "\nPeak memory is measured on Linux only.")
		return nil
	}
	t := b.table("Peak memory over reply size", "Reply MB", "mcpgen", "Go SDK", "mcp-go", "Target")
	for _, l := range []link{stdio, streamable, framed, legacySSE, webSocket} {
		if !t.selects(l.String()) {
			continue
		}
		s, err := b.script(row{link: l}, typedItems(peakItems))
		if err != nil {
			return err
		}
		ratios := make([]float64, len(clients))
		for i, c := range clients {
			peak, err := b.sample(func() (float64, error) { return measurePeak(ctx, s, i) })
			if err != nil {
				return fmt.Errorf("peak memory of %s over %v: %w", c.name, l, err)
			}
			ratios[i] = peak / float64(s.resultSize)
		}
		t.add(l.String(), ratios[0] <= peakTarget,
			number(float64(s.resultSize)/1e6),
			times(ratios[0]), times(ratios[1]), times(ratios[2]), fmt.Sprint(peakTarget, "x"))
	}
	return nil
}

func measurePeak(ctx context.Context, s script, client int) (float64, error) {
	e, stop, err := s.start()
	if err != nil {
		return 0, err
	}
	defer stop()
	job, err := json.Marshal(peakJob{client, e})
	if err != nil {
		return 0, err
	}
	cmd := exec.CommandContext(ctx, "/proc/self/exe")
	cmd.Env = append(os.Environ(), peakEnv+"="+string(job))
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return 0, err
	}
	return strconv.ParseFloat(string(out), 64)
}

// runPeakJob prints by how many bytes the call raised the process's resident memory.
func runPeakJob(ctx context.Context, encoded string) error {
	var job peakJob
	if err := json.Unmarshal([]byte(encoded), &job); err != nil {
		return err
	}
	op, session, err := clients[job.Client].connect(ctx, job.Endpoint, typedItems(peakItems))
	if err != nil {
		return err
	}
	before, errBefore := statusBytes("VmRSS:")
	errCall := op(ctx)
	peak, errPeak := statusBytes("VmHWM:")
	fmt.Print(peak - before)
	return errors.Join(errBefore, errCall, errPeak, session.Close())
}

func statusBytes(field string) (int64, error) {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), field)
	var kibibytes int64
	_, err = fmt.Sscan(rest, &kibibytes)
	return kibibytes << 10, err
}

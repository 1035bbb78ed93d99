package main

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
)

// usageEnv tells a child process to run its arguments as a command, and print the usage.
const usageEnv = "MCPGEN_BENCH_USAGE"

// A usage is what a command cost, with its children.
type usage struct {
	CPUSeconds, PeakMB float64
}

// usage runs a command through a fresh copy of this program. Linux starts a child's peak memory at
// its parent's, and the benchmark's own is large.
func (w workspace) usage(argv ...string) (usage, error) {
	self, err := os.Executable()
	if err != nil {
		return usage{}, err
	}
	out, err := w.Run(referee.WithEnv(append([]string{self, "--"}, argv...), usageEnv+"=1")...)
	if err != nil {
		return usage{}, err
	}
	var u usage
	err = json.Unmarshal([]byte(out), &u)
	return u, err
}

func printUsage(ctx context.Context, argv []string) error {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		return err
	}
	state := cmd.ProcessState
	return json.NewEncoder(os.Stdout).Encode(usage{
		CPUSeconds: (state.UserTime() + state.SystemTime()).Seconds(),
		PeakMB:     float64(peakBytes(state)) / 1e6,
	})
}

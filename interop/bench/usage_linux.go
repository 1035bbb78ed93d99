package main

import (
	"os"
	"syscall"
)

// peakBytes returns the most memory that a finished process, or any one of its children, held.
func peakBytes(state *os.ProcessState) int64 { return state.SysUsage().(*syscall.Rusage).Maxrss << 10 }

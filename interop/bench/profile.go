package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
)

// profile runs our client alone on the selected rows of calls.
func (b *bench) profile(ctx context.Context) error {
	var cpu, allocs bytes.Buffer
	if b.memProfile != "" {
		runtime.MemProfileRate = 1
	}
	if err := pprof.StartCPUProfile(&cpu); err != nil {
		return err
	}
	var err error
	for _, table := range callTables {
		err = errors.Join(err, b.runAlone(ctx, table.title, table.rows))
	}
	pprof.StopCPUProfile()
	if err != nil {
		return err
	}
	runtime.GC() // The profile holds allocations up to the last collection.
	if err := pprof.Lookup("allocs").WriteTo(&allocs, 0); err != nil {
		return err
	}
	for path, profile := range map[string][]byte{b.cpuProfile: cpu.Bytes(), b.memProfile: allocs.Bytes()} {
		if path != "" {
			if err := os.WriteFile(path, profile, 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bench) runAlone(ctx context.Context, title string, rows []row) error {
	for _, r := range rows {
		if !b.table(title).selects(r.name()) {
			continue
		}
		results, err := b.race(ctx, r, clients[:1])
		if err != nil {
			return fmt.Errorf("%s: %w", r.name(), err)
		}
		b.measured++
		fmt.Fprintf(b.out, "%s: %s µs, %.0f allocations, under the profiler\n",
			r.name(), number(median(results[0].micros)), median(results[0].allocs))
	}
	return nil
}

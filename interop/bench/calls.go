package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
)

// nearFloor is how far above the floor a time may be and still meet a speed-up target.
const nearFloor = 1.15

func (b *bench) allCallTables(ctx context.Context) error {
	for _, table := range callTables {
		if err := b.callTable(ctx, table.title, table.rows); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) callTable(ctx context.Context, title string, rows []row) error {
	t := b.table(title, "mcpgen µs", "Go SDK µs", "mcp-go µs", "Floor µs",
		"Allocations, same order", "Speed-up", "Over floor", "Target speed-up")
	for _, r := range rows {
		if !t.selects(r.name()) {
			continue
		}
		results, err := b.race(ctx, r, clients)
		if err != nil {
			return fmt.Errorf("%s: %w", r.name(), err)
		}
		ours, sdk, mcpGo := median(results[0].micros), median(results[1].micros), median(results[2].micros)
		speedUp, target := min(sdk, mcpGo)/ours, cmp.Or(r.target, 1)
		met, goal := speedUp >= target, fmt.Sprintf("%gx", target)
		floorCell, overFloor, allocs := "", "", ""
		if !r.connecting {
			floor := median(results[3].micros)
			floorCell, overFloor = number(floor), times(ours/floor)
			if r.target > 0 && ours <= floor*nearFloor {
				met = true
			}
			allocs = fmt.Sprintf("%.0f / %.0f / %.0f",
				median(results[0].allocs), median(results[1].allocs), median(results[2].allocs))
		}
		if r.maxAllocs > 0 {
			met = met && math.Round(median(results[0].allocs)) <= r.maxAllocs
			goal += fmt.Sprintf(", %g allocs", r.maxAllocs)
		}
		t.add(r.name(), met, number(ours), number(sdk), number(mcpGo), floorCell, allocs, times(speedUp), overFloor, goal)
	}
	return nil
}

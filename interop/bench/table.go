package main

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	nameWidth = 40
	cellWidth = 9
)

// A table prints Markdown a row at a time, since a row takes seconds to measure.
type table struct {
	bench   *bench
	title   string
	columns []string
	started bool
}

func (b *bench) table(title string, columns ...string) *table {
	return &table{bench: b, title: title, columns: append(columns, "Verdict")}
}

// selects matches "TITLE: ROW" against the -rows flag.
func (t *table) selects(name string) bool { return t.bench.rows.MatchString(t.title + ": " + name) }

func (t *table) add(name string, met bool, cells ...string) {
	if !t.started {
		t.started = true
		fmt.Fprintln(t.bench.out)
		t.print(t.title, t.columns)
		rules := make([]string, len(t.columns))
		for i := range rules {
			rules[i] = strings.Repeat("-", t.width(i)-1) + ":"
		}
		t.print(strings.Repeat("-", nameWidth), rules)
	}
	verdict := "met"
	t.bench.measured++
	if !met {
		verdict = "MISSED"
		t.bench.missed++
	}
	t.print(name, append(cells, verdict))
}

func (t *table) width(column int) int {
	return max(cellWidth, utf8.RuneCountInString(t.columns[column]))
}

func (t *table) print(name string, cells []string) {
	var line strings.Builder
	fmt.Fprintf(&line, "| %-*s |", nameWidth, name)
	for i, cell := range cells {
		fmt.Fprintf(&line, " %*s |", t.width(i), cell)
	}
	fmt.Fprintln(t.bench.out, line.String())
}

func number(x float64) string {
	if x < 100 {
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.0f", x)
}

func times(ratio float64) string { return fmt.Sprintf("%.2fx", ratio) }

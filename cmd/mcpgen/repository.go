package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/internal/plaintext"
	"github.com/mcpgen/mcpgen/internal/redact"
)

// foldersAtOnce is more than most machines have cores, since a folder mostly waits for its server.
const foldersAtOnce = 8

// patternRoot returns the folder of an operand such as "./..." or "services/...".
func patternRoot(operand string) (root string, ok bool) {
	if operand == "..." {
		return ".", true
	}
	root, ok = strings.CutSuffix(filepath.ToSlash(operand), "/...")
	return filepath.FromSlash(root), ok && !strings.Contains(root, "://")
}

// allowPatterns lets cmd take operands such as ./... in place of -o and SOURCE. Only the named flags
// go with them: a header or a filter that is meant for one server must not reach them all.
func allowPatterns(cmd *cobra.Command, flags ...string) {
	checkOneFolder := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		count := len(patterns(cmd, args))
		if count == 0 {
			return checkOneFolder(cmd, args)
		}
		if count < len(args) {
			return errors.New("./... takes each folder's server from its mcpgen.yaml; leave out the other arguments")
		}
		if err := refuseOtherFlags(cmd.Flags(), "./...", flags...); err != nil {
			return err
		}
		return checkOneFolder(cmd, nil)
	}
}

// refuseOtherFlags fails if a run over several folders has a flag that is not among those allowed.
func refuseOtherFlags(flags *pflag.FlagSet, several string, allowed ...string) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		if !slices.Contains(allowed, flag.Name) {
			err = fmt.Errorf("--%s is for one folder, so it does not go with %s; leave out one of the two",
				flag.Name, several)
		}
	})
	return err
}

// patterns returns the operands such as ./... . What follows -- is a server's command.
func patterns(cmd *cobra.Command, args []string) []string {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args = args[:min(dash, len(args))]
	}
	return slices.DeleteFunc(slices.Clone(args), func(operand string) bool {
		_, isPattern := patternRoot(operand)
		return !isPattern
	})
}

// findFolders lists the client folders that the patterns cover, each once.
func findFolders(con *console, patterns []string) ([]string, error) {
	var dirs []string
	for _, pattern := range patterns {
		root, _ := patternRoot(pattern)
		found, err := project.Find(root)
		if err != nil {
			con.warnf("%v", err)
		}
		if len(found) == 0 {
			return nil, fmt.Errorf(`%s has no folder with an mcpgen.lock or mcpgen.yaml; start one with "mcpgen init"`,
				pattern)
		}
		dirs = append(dirs, found...)
	}
	slices.Sort(dirs)
	return slices.Compact(dirs), nil
}

// A folderJob is a command's work on the folder dirs[i], with a source and a console of its own.
type folderJob func(ctx context.Context, i int, src *source) error

// forEachFolder runs job on several folders at once, and returns how many failed. Results come out
// in the folders' order, and notes as they happen. With label set, each line begins with its folder.
func forEachFolder(ctx context.Context, src *source, dirs []string, label bool, job folderJob) (failed int) {
	type outcome struct {
		stdout bytes.Buffer
		err    error
		done   chan struct{}
	}
	outcomes := make([]outcome, len(dirs))
	for i := range outcomes {
		outcomes[i].done = make(chan struct{})
	}
	var running errgroup.Group
	running.SetLimit(foldersAtOnce)
	go func() {
		for i, dir := range dirs {
			running.Go(func() error {
				defer close(outcomes[i].done)
				notes := folderNotes{dir, src.con}
				con := &console{stdin: strings.NewReader(""), stdout: &outcomes[i].stdout, stderr: notes}
				outcomes[i].err = runJob(ctx, src, con, i, job)
				return nil
			})
		}
	}()
	for i, dir := range dirs {
		stopWaiting := src.con.waiting(dir)
		<-outcomes[i].done
		stopWaiting()
		result := outcomes[i].stdout.String()
		if label {
			result = labelled(dir, result)
		}
		fmt.Fprint(src.con, result)
		if outcomes[i].err != nil {
			failed++
		}
	}
	return failed
}

// runJob gives the job its own copy of src, so that one folder's server and secrets stay its own.
func runJob(ctx context.Context, src *source, con *console, i int, job folderJob) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	own := *src
	own.con = con
	err := job(redact.Collect(ctx, &con.secrets), i, &own)
	if err != nil && ctx.Err() == nil {
		con.notef("error: %s", inFlagTerms(err))
	}
	return err
}

// labelled returns text with the folder's name before each line.
func labelled(dir, text string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		lines.WriteString(plaintext.Line(dir) + ": " + line)
	}
	return lines.String()
}

// folderNotes passes the notes of one folder's console on to the run's.
type folderNotes struct {
	dir string
	to  *console
}

func (n folderNotes) Write(note []byte) (int, error) {
	n.to.writeNote(strings.TrimSuffix(labelled(n.dir, string(note)), "\n"))
	return len(note), nil
}

// foldersFailed returns the error of a run over several folders, or nil.
func foldersFailed(failed, all int) error {
	if failed == 0 {
		return nil
	}
	return fmt.Errorf("%d of %s failed", failed, count(all, "folder"))
}

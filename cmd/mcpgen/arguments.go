package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/internal/jsonfile"
)

func addArgumentsFlag(cmd *cobra.Command, moreUsage string) *[]string {
	usage := "arguments as a `JSON` object, or @FILE, or - for stdin" + moreUsage
	values := cmd.Flags().StringArray("args", []string{"{}"}, usage)
	cmd.Flag("args").DefValue = "{}" // as help shows it
	return values
}

// readSoleArguments is for a command that makes one request, where a second --args would hide the first.
func readSoleArguments(ctx context.Context, con *console, values []string) (json.RawMessage, error) {
	if len(values) > 1 {
		return nil, errors.New("--args is repeated; put all the arguments in one JSON object")
	}
	return readArguments(ctx, con, values[0])
}

// readArguments returns the JSON object that a value of --args gives: itself, @FILE, or - for stdin.
func readArguments(ctx context.Context, con *console, value string) (json.RawMessage, error) {
	data, origin := []byte(value), "--args"
	remedy := `write it as --args '{"name": "value"}', or put it in a file and pass --args @FILE`
	var err error
	if path, isFile := strings.CutPrefix(value, "@"); isFile {
		origin, remedy = path, `it must hold an object such as {"name": "value"}`
		data, err = os.ReadFile(path)
	} else if value == "-" {
		origin, remedy = "stdin", `it must hold an object such as {"name": "value"}`
		data, err = interruptibly(ctx, func() ([]byte, error) { return io.ReadAll(con.stdin) })
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the arguments: %w", err)
	}
	text, err := jsonfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; %s", origin, err, remedy)
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, text); err != nil || compact.Bytes()[0] != '{' {
		return nil, fmt.Errorf("%s: it is not a JSON object; %s", origin, remedy)
	}
	return compact.Bytes(), nil
}

// interruptibly runs a read of stdin, which no context can end, and abandons it on Ctrl-C.
func interruptibly[T any](ctx context.Context, read func() (T, error)) (T, error) {
	var value, zero T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}

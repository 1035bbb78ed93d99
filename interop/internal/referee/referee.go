// Package referee supplies what the interop checks run against: pinned outside
// programs, the shared data folder, the mcpgen binary, servers on loopback and
// scratch modules for generated clients. It runs on Unix.
//
// Functions that return an error serve main packages as well as tests. Those
// that take a [testing.TB] fail the test, or skip it on [ErrUnavailable].
package referee

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

const modulePath = "github.com/mcpgen/mcpgen"

// ErrUnavailable means that a program cannot be installed because its optional
// installer is missing.
var ErrUnavailable = errors.New("referee unavailable")

// Check fails the test on an error, or skips it on [ErrUnavailable].
func Check(tb testing.TB, err error) {
	tb.Helper()
	if errors.Is(err, ErrUnavailable) {
		tb.Skip(err)
	}
	if err != nil {
		tb.Fatal(err)
	}
}

func must[T any](tb testing.TB, get func() (T, error)) T {
	tb.Helper()
	value, err := get()
	Check(tb, err)
	return value
}

// Tests may change directory, so the checkout is found from where they began.
var startDir, errStartDir = os.Getwd()

var findRoot = sync.OnceValues(func() (string, error) {
	if errStartDir != nil {
		return "", errStartDir
	}
	dir, err := output(startDir, nil, "go", "list", "-m", "-f", "{{.Dir}}", modulePath)
	return strings.TrimSpace(dir), err
})

// FindRoot returns the absolute path of the mcpgen checkout.
func FindRoot() (string, error) { return findRoot() }

// Root is [FindRoot] for tests.
func Root(tb testing.TB) string {
	tb.Helper()
	return must(tb, FindRoot)
}

// FindShared returns the absolute path of a file or folder in ../shared, the
// outside data that sits beside the checkout.
func FindShared(elem ...string) (string, error) {
	root, err := FindRoot()
	if err != nil {
		return "", err
	}
	path := filepath.Join(filepath.Dir(root), "shared", filepath.Join(elem...))
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("this check reads the shared data folder beside the checkout: %w", err)
	}
	return path, nil
}

// Shared is [FindShared] for tests. Missing data fails the test.
func Shared(tb testing.TB, elem ...string) string {
	tb.Helper()
	return must(tb, func() (string, error) { return FindShared(elem...) })
}

var buildMcpgen = sync.OnceValues(func() (string, error) {
	root, err := FindRoot()
	if err != nil {
		return "", err
	}
	dir, err := inCache("mcpgen", []string{root}, func(dir string) error {
		_, err := output(root, nil, "go", "build", "-o", filepath.Join(dir, "mcpgen"), "./cmd/mcpgen")
		return err
	})
	return filepath.Join(dir, "mcpgen"), err
})

// BuildMcpgen builds the checkout's command, once a process, and returns its path.
func BuildMcpgen() (string, error) { return buildMcpgen() }

// Mcpgen is [BuildMcpgen] for tests.
func Mcpgen(tb testing.TB) string {
	tb.Helper()
	return must(tb, BuildMcpgen)
}

// inCache runs fill on the cache folder that name and keys identify. It holds
// a file lock meanwhile, since go test runs packages as parallel processes.
func inCache(name string, keys []string, fill func(dir string) error) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256([]byte(strings.Join(keys, "\n")))
	dir := filepath.Join(cache, "mcpgen-interop", fmt.Sprintf("%s-%x", name, sum[:6]))
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return "", err
	}
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	return dir, errors.Join(fill(dir), lock.Unlock())
}

// output runs a command to its end and returns its stdout. An error quotes both streams.
func output(dir string, env []string, argv ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), env...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		command := strings.Join(argv[:min(len(argv), 8)], " ")
		return stdout.String(), fmt.Errorf("%s: %w\n%s%s", command, err, &stdout, &stderr)
	}
	return stdout.String(), nil
}

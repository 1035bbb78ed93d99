package oauth

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/natefinch/atomic"
)

// lockTimeout is long enough to wait out another process's refresh, and then to make our own.
const lockTimeout = 3 * requestTimeout

// Store keeps logins between runs, as one secret document whose format belongs to this package.
// Implement it to use a keychain or a database. Its methods may be called concurrently.
type Store interface {
	// Load returns the document, or nil if there is none yet.
	Load(ctx context.Context) ([]byte, error)
	// Update passes the document to change, and saves the result unless that is nil or an error.
	// It must keep out every other Update, in any process, until it returns: change may spend a
	// refresh token that works only once. If the save then fails, the process goes on with the new
	// token and tries to save it at each later request.
	Update(ctx context.Context, change func(old []byte) ([]byte, error)) error
}

// FileStore returns a [Store] in the file at path, which only its owner can read. An empty path
// means the file that the mcpgen command uses: $MCPGEN_TOKEN_FILE, or else mcpgen/tokens.json in
// [os.UserConfigDir].
func FileStore(path string) Store { return fileStore(path) }

type fileStore string

func (f fileStore) path() (string, error) {
	if path := cmp.Or(string(f), os.Getenv("MCPGEN_TOKEN_FILE")); path != "" {
		return path, nil
	}
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for saved logins: %w; name a file in MCPGEN_TOKEN_FILE", err)
	}
	return filepath.Join(dir, "mcpgen", "tokens.json"), nil
}

// Load takes no lock, as a write replaces the whole file at once.
func (f fileStore) Load(context.Context) ([]byte, error) {
	path, err := f.path()
	if err != nil {
		return nil, nil //nolint:nilerr // With no config folder nothing can have been saved.
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

func (f fileStore) Update(ctx context.Context, change func([]byte) ([]byte, error)) error {
	path, err := f.path()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// The lock has a file of its own, because each write replaces the other.
	lock := flock.New(path + ".lock")
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	defer lock.Close()

	old, err := f.Load(ctx)
	if err != nil {
		return err
	}
	// A full disk must show now, while change has not yet spent a refresh token that works only once.
	if len(old) > 0 {
		if err := writePrivately(path, old); err != nil {
			return err
		}
	}
	data, err := change(old)
	if data == nil || err != nil {
		return err
	}
	return writePrivately(path, data)
}

func writePrivately(path string, data []byte) error {
	// A new file is 0600, but a replaced one keeps its mode.
	if err := os.Chmod(path, 0o600); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return atomic.WriteFile(path, bytes.NewReader(data))
}

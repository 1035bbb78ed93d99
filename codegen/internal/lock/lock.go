// Package lock reads and writes mcpgen.lock, which keeps every Go name where it was given.
package lock

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/token"
	"maps"
	"slices"

	"github.com/mcpgen/mcpgen/internal/jsonfile"
)

// FileName is the lock's name in the output folder.
const FileName = "mcpgen.lock"

const version = 1

// A Lock is the content of the file.
type Lock struct {
	Version int   `json:"version"`
	Flags   Flags `json:"flags"`
	// Names holds, for each scope, the Go name given to each key. A key stays
	// after its subject is gone, so that its name goes to nothing else.
	Names map[string]map[string]string `json:"names"`
}

// Flags are the settings of the run that wrote the lock.
type Flags struct {
	Package    string   `json:"package"`
	TrimPrefix string   `json:"trimPrefix,omitempty"`
	Include    []string `json:"include,omitempty"`
	Exclude    []string `json:"exclude,omitempty"`
	ReadOnly   bool     `json:"readOnly,omitempty"`
	Fake       bool     `json:"fake,omitempty"`
}

// Parse reads a lock. Nil stands for no file; an empty file is a damaged one.
func Parse(data []byte) (*Lock, error) {
	l := &Lock{Version: version}
	if data != nil {
		if err := l.read(data); err != nil {
			return nil, fmt.Errorf("%s: %w", FileName, err)
		}
	}
	if l.Names == nil {
		l.Names = map[string]map[string]string{}
	}
	return l, nil
}

func (l *Lock) read(data []byte) error {
	const remedy = "restore it, or delete it to have all names chosen afresh"
	if bytes.Contains(data, []byte("\n<<<<<<< ")) {
		return errors.New("it has a merge conflict; keep the names of both sides")
	}
	text, err := jsonfile.Decode(data)
	if err != nil {
		return fmt.Errorf("%w; %s", err, remedy)
	}
	l.Version = 0
	err = json.Unmarshal(text, l)
	switch {
	case l.Version > version:
		return fmt.Errorf("format version %d is newer than this mcpgen reads; update mcpgen", l.Version)
	case err != nil || l.Version < 1:
		return errors.New(`want {"version": 1, "flags": {…}, "names": {…}}; ` + remedy)
	}
	for _, scope := range slices.Sorted(maps.Keys(l.Names)) {
		for _, key := range slices.Sorted(maps.Keys(l.Names[scope])) {
			if name := l.Names[scope][key]; !token.IsIdentifier(name) || !token.IsExported(name) {
				return fmt.Errorf("%q, given to %q in %q, is not an exported Go name; %s", name, key, scope, remedy)
			}
		}
	}
	return nil
}

// Marshal returns the text of the file.
func (l *Lock) Marshal() ([]byte, error) { return jsonfile.Encode(l) }

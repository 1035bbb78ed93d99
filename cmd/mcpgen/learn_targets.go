package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/explore"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/learn/words"
	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/codegen"
	"github.com/mcpgen/mcpgen/introspect"
	"github.com/mcpgen/mcpgen/runtime"
)

// exploreTimeout limits a call while exploring, so that one silent tool does not hold up the rest.
const exploreTimeout = 30 * time.Second

// A learningClient is a folder's client as learn and "check --learned" see it: what can be called,
// and under which key each reply belongs.
type learningClient struct {
	folder  *project.Folder
	catalog *introspect.Catalog
	config  codegen.Config
	// targets lists the tools that the filters keep. A tool with operations is listed as those.
	targets []explore.Target
	byKey   map[string]int // the index in targets
}

func newLearningClient(folder *project.Folder, catalog *introspect.Catalog) (*learningClient, error) {
	config, err := folder.Settings()
	if err != nil {
		return nil, err
	}
	c := &learningClient{folder: folder, catalog: catalog, config: config, byKey: map[string]int{}}
	for _, tool := range catalog.Tools {
		if !config.Keeps(tool) {
			continue
		}
		operations := config.Operations(tool)
		if operations == nil {
			operations = []codegen.Operation{{}}
		}
		for _, operation := range operations {
			t := newTarget(tool, operation)
			c.byKey[t.Key] = len(c.targets)
			c.targets = append(c.targets, t)
		}
	}
	for _, call := range folder.Config.Learn.Calls {
		t, args, err := c.route(call.Tool, call.Args)
		if err == nil {
			err = checkArguments(t.Tool, args)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", call.Where, err)
		}
		if i, isListed := c.byKey[t.Key]; isListed {
			c.targets[i].Calls = append(c.targets[i].Calls, args)
		}
	}
	return c, nil
}

func newTarget(tool runtime.Tool, operation codegen.Operation) explore.Target {
	key := cmp.Or(operation.Key, tool.Name)
	return explore.Target{Key: key, Tool: tool, Operation: operation, Declared: !codegen.Learnable(tool, operation)}
}

// lookUp returns the tool or operation of a name.
func (c *learningClient) lookUp(name string) (explore.Target, error) {
	if i, isListed := c.byKey[name]; isListed {
		return c.targets[i], nil
	}
	names := slices.Sorted(maps.Keys(c.byKey))
	for _, tool := range c.catalog.Tools {
		switch {
		case tool.Name != name:
			names = append(names, tool.Name)
		case c.config.Keeps(tool):
			return newTarget(tool, codegen.Operation{}), nil
		default:
			return explore.Target{}, fmt.Errorf("the client's filters leave tool %q out; include it first", name)
		}
	}
	return explore.Target{}, fmt.Errorf("%s has no tool %q (if it is new, regenerate first); %w",
		project.CatalogFile, name, suggestion(name, names))
}

// route returns the target that a call is for, which its selector may settle, and its whole arguments.
func (c *learningClient) route(name string, args json.RawMessage) (explore.Target, json.RawMessage, error) {
	t, err := c.lookUp(name)
	if err != nil {
		return t, nil, err
	}
	given := map[string]json.RawMessage{}
	if len(args) > 0 && json.Unmarshal(args, &given) != nil {
		return t, nil, fmt.Errorf("the arguments of tool %q are not a JSON object", name)
	}
	for _, operation := range c.config.Operations(t.Tool) {
		var value string
		if json.Unmarshal(given[operation.Selector], &value) == nil && value == operation.Value {
			t, err = c.lookUp(operation.Key)
			return t, args, err
		}
	}
	if selector := t.Operation.Selector; selector != "" && given[selector] == nil {
		given[selector], _ = json.Marshal(t.Operation.Value)
		args, err = json.Marshal(given)
	}
	return t, args, err
}

func addSetFlag(cmd *cobra.Command) *[]string {
	return cmd.Flags().StringArray("set", nil, "give every argument of this name a value, as `NAME=VALUE` (repeatable)")
}

// explorer returns one that has the values of --set, and those of mcpgen.yaml for other names.
func (c *learningClient) explorer(src *source, flags []string) (*explore.Explorer, error) {
	known := map[string]string{} // by folded name
	for _, tool := range c.catalog.Tools {
		for _, name := range explore.Arguments(tool) {
			known[words.Fold(name)] = name
		}
	}
	var settings []project.Setting
	overridden := map[string]bool{}
	for _, flag := range flags {
		name, value, found := strings.Cut(flag, "=")
		if !found || name == "" || value == "" {
			return nil, errors.New("--set needs NAME=VALUE, such as --set owner=acme; set any variable that it uses")
		}
		overridden[words.Fold(name)] = true
		settings = append(settings, project.Setting{Name: name, Value: value, Where: "--set"})
	}
	for _, setting := range c.folder.Config.Learn.Set {
		if !overridden[words.Fold(setting.Name)] {
			settings = append(settings, setting)
		}
	}

	e := &explore.Explorer{Read: c.folder.Learned.Read, Set: map[string][]string{}, Timeout: exploreTimeout}
	for _, setting := range settings {
		name := words.Fold(setting.Name)
		if known[name] == "" {
			return nil, fmt.Errorf("%s: no tool has an argument %q; %w",
				setting.Where, setting.Name, suggestion(setting.Name, slices.Sorted(maps.Values(known))))
		}
		src.con.secrets.AddValue(setting.Name, setting.Value)
		e.Set[name] = append(e.Set[name], setting.Value)
	}
	if src.configured != nil {
		e.Timeout = cmp.Or(src.configured.Timeout, e.Timeout)
	}
	e.Timeout = cmp.Or(src.typed.Timeout, e.Timeout)
	return e, nil
}

// exploreServer connects and explores. It leaves out a target that the server no longer lists, and
// one that was chosen for being read-only if the server no longer says so.
func exploreServer(
	ctx context.Context, src *source, e *explore.Explorer, targets []explore.Target,
) (outcomes []explore.Outcome, err error) {
	err = src.withSession(ctx, func(session *runtime.Session) error {
		live := map[string]runtime.Tool{}
		for tool, err := range session.Tools(ctx) {
			if err != nil {
				return err
			}
			live[tool.Name] = tool
		}
		targets = slices.DeleteFunc(slices.Clone(targets), func(t explore.Target) bool {
			now, isListed := live[t.Tool.Name]
			isStale := !isListed || (t.Tool.ReadOnly() && !now.ReadOnly())
			if isStale {
				src.con.warnf("%q was not called: the server has dropped it, or its read-only mark; regenerate", t.Key)
			}
			return isStale
		})
		var calls atomic.Int64
		e.Progress = func(key string) { src.con.status(fmt.Sprintf("call %d: %s", calls.Add(1), key)) }
		defer src.con.status("")
		outcomes = e.Run(ctx, session, targets)
		return nil
	})
	return outcomes, err
}

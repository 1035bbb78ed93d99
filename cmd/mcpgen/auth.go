package main

import (
	"github.com/spf13/pflag"

	"github.com/mcpgen/mcpgen/internal/project"
	"github.com/mcpgen/mcpgen/runtime"
)

// authFlags are the SOURCE flags that say how to log in.
type authFlags struct{}

func (*authFlags) register(*pflag.FlagSet) {}

// options returns what an HTTP transport needs to log in to server.
func (*authFlags) options(*console, project.Server) ([]runtime.HTTPOption, error) { return nil, nil }

package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
)

// rememberSecrets notes what the user gave to reach a server, which that server may well repeat.
func (c *console) rememberSecrets(server project.Server) {
	c.secrets.AddURL(server.URL)
	c.secrets.AddCommand(server.Command)
	c.secrets.Add(server.OAuth.ClientSecret, server.Entry.OAuth.ClientSecret)
	for name, value := range server.Headers {
		c.secrets.AddGiven(name, value)
	}
	for name, value := range server.Env {
		c.secrets.AddValue(name, value)
		if !filepath.IsAbs(value) { // masking $HOME would spoil every message with a path in it
			c.secrets.AddPossible(value)
		}
	}
	if server.InheritEnv {
		for _, variable := range os.Environ() {
			name, value, _ := strings.Cut(variable, "=")
			c.secrets.AddValue(name, value)
		}
	}
}

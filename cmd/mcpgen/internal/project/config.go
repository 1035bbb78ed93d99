package project

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"

	"go.yaml.in/yaml/v3"

	"github.com/mcpgen/mcpgen/codegen"
)

// A Config is the content of mcpgen.yaml.
type Config struct {
	// Server is nil if the file names none.
	Server *Server
	// Generate holds the settings that shape the code.
	Generate codegen.Config
	// Learn holds the settings of the learn command.
	Learn Learning
	// Accept lists the changes that are not to fail a check.
	Accept []Acceptance

	// where gives the position of each top-level key that has a value.
	where map[string]string
}

func parseConfig(path string, text []byte) (Config, error) {
	var document yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	err := decoder.Decode(&document)
	if errors.Is(err, io.EOF) {
		return Config{}, nil
	}
	if err != nil {
		return Config{}, syntaxError(path, text, err)
	}
	r := &reader{path: path}
	var extra yaml.Node
	switch err := decoder.Decode(&extra); {
	case errors.Is(err, io.EOF):
	case err != nil:
		return Config{}, syntaxError(path, text, err)
	case !isNull(extra.Content[0]):
		r.failf(&extra, "a second YAML document starts here; remove the --- line")
	}
	config := r.config(document.Content[0])
	return config, errors.Join(r.faults...)
}

var yamlPosition = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func syntaxError(path string, text []byte, err error) error {
	// Text copied from a web page has these, and they look like any other space.
	if before, _, found := bytes.Cut(text, []byte("\u00a0")); found {
		line := bytes.Count(before, []byte("\n")) + 1
		return fmt.Errorf("%s:%d: this line has a no-break space; type a plain space there (%w)", path, line, err)
	}
	position := yamlPosition.FindStringSubmatch(err.Error())
	message := yamlPosition.ReplaceAllString(err.Error(), "")
	if position != nil && position[1] != "" {
		path += ":" + position[1]
	}
	return fmt.Errorf("%s: not valid YAML: %s; indent with spaces, "+
		"and quote any text that starts with * or holds a colon, or ${…} inside [ ]", path, message)
}

func (r *reader) config(root *yaml.Node) Config {
	c := Config{where: map[string]string{}}
	known := r.generationFields(&c.Generate)
	known["server"] = func(n *yaml.Node) { c.Server = r.server(n) }
	known["learn"] = func(n *yaml.Node) { c.Learn = r.learning(n) }
	known["accept"] = func(n *yaml.Node) { c.Accept = r.acceptances(n) }
	for key, read := range known {
		known[key] = func(n *yaml.Node) {
			c.where[key] = r.where(n)
			read(n)
		}
	}
	r.object(root, known)
	return c
}

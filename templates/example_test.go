package templates_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/mcpgen/mcpgen/templates"
)

func ExampleClient() {
	var source strings.Builder
	if err := templates.Client(&source, templates.Data{Package: "books", Doc: "// Package books sells books."}); err != nil {
		log.Fatal(err)
	}
	for line := range strings.Lines(source.String()) {
		if strings.HasPrefix(line, "package ") || strings.HasPrefix(line, "type ") {
			fmt.Print(line)
		}
	}
	// Output:
	// package books
	// type Client struct {
	// type ResourceClient struct{ caller runtime.Caller }
	// type PromptClient struct{ caller runtime.Caller }
}

package templates_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/mcpgen/mcpgen/templates"
)

func ExampleClient() {
	var source strings.Builder
	data := templates.Data{Package: "books", Doc: "// Package books sells books.", Prompts: true}
	if err := templates.Client(&source, data); err != nil {
		log.Fatal(err)
	}
	for line := range strings.Lines(source.String()) {
		if strings.HasPrefix(line, "package ") || strings.Contains(line, "Client struct") {
			fmt.Print(line)
		}
	}
	// Output:
	// package books
	// type Client struct {
	// type PromptClient struct{ caller runtime.Caller }
}

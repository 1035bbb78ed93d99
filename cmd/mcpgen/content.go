package main

import "github.com/mcpgen/mcpgen/runtime"

// printContent prints a block's text, or one line in brackets for a block that has none.
func printContent(con *console, block runtime.Content) {
	if block.Type == runtime.ContentText {
		con.printText(block.Text())
	} else if resource, err := block.Resource(); err == nil {
		printResource(con, resource, false)
	} else if block.Type == runtime.ContentResourceLink {
		con.printf("[link to %s]", block.URI())
	} else if data, err := block.Data(); err == nil {
		con.printf("[%s, %s; --json prints it in base64]", block.MIMEType(), count(len(data), "byte"))
	} else {
		con.printf("[%q content; --json prints it]", block.Type)
	}
}

package main

import "github.com/mcpgen/mcpgen/runtime"

// printContent prints a block's text, or one line in brackets for a block that has none.
func printContent(con *console, block runtime.Content) {
	resource, resourceErr := block.Resource()
	data, dataErr := block.Data()
	switch {
	case block.Type == runtime.ContentText:
		con.printText(block.Text())
	case resourceErr == nil:
		printResource(con, resource, false)
	case block.Type == runtime.ContentResourceLink:
		con.printf("[link to %s]", block.URI())
	case dataErr == nil:
		con.printf("[%s, %s; --json prints it in base64]", block.MIMEType(), count(len(data), "byte"))
	default:
		con.printf("[%q content; --json prints it]", block.Type)
	}
}

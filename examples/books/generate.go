package books

//go:generate go tool mcpgen -o . --fake -- go run ../bookshop

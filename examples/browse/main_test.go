package main

func Example() {
	main()
	// Output:
	// The C Programming Language (1978): 1 in stock
	// The Go Programming Language (2015): 5 in stock
	// Frankenstein, by Mary Shelley (1818)
	// Write a dry review of Emma.
}

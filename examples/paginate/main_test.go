package main

func Example() {
	main()
	// Output:
	// A Brief History of Time
	// The C Programming Language
	// Emma
	// Frankenstein
	// The Go Programming Language
	// On the Origin of Species
	// The Time Machine
}

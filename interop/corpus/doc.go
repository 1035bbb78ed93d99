// Package corpus checks the generator, from outside, on the catalogues of real
// servers and on the JSON Schema test suite. Both are read from ../shared.
//
// To check only some catalogues, or some files of the suite:
//
//	go test ./corpus -only '^(github|notion)'
package corpus

// Package models runs tool-calling loops through the model providers' official SDKs, against
// scripted endpoints on loopback, and checks the corpus against the providers' rules for tools.
package models

package main

import (
	"os"
	"os/exec"

	"github.com/pkg/browser"

	"github.com/mcpgen/mcpgen/internal/plaintext"
)

func init() {
	// What a browser prints belongs neither in a result nor among the messages.
	browser.Stdout, browser.Stderr = nil, nil
}

// openLogin prints a login's address and tries to open it. The person can do so if that fails.
func (c *console) openLogin(address string) error {
	c.loggingIn.Store(true)
	// Masking all that might be secret could spoil the address, which may hold a tenant's name.
	shown := plaintext.Line(c.secrets.Credentials(address))
	c.writeNote("The server wants you to log in. If no browser opens, go to:\n\n  " + shown + "\n")
	program := os.Getenv("BROWSER")
	if program == "" {
		_ = browser.OpenURL(address)
		return nil
	}
	if err := exec.Command(program, address).Run(); err != nil {
		c.warnf("cannot open it with $BROWSER: %v", err)
	}
	return nil
}

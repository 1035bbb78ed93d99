package oauth_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/mcpgen/mcpgen/internal/oauthtest"
	"github.com/mcpgen/mcpgen/runtime"
	"github.com/mcpgen/mcpgen/runtime/mcptest"
	"github.com/mcpgen/mcpgen/runtime/oauth"
)

func ExampleUserLogin() {
	ctx := context.Background()
	serverURL, _, stop := startProtectedServer()
	defer stop()

	session, err := runtime.Connect(ctx, runtime.URL(serverURL, oauth.UserLogin()))
	if errors.Is(err, oauth.ErrLoginRequired) {
		fmt.Println("Run mcpgen login first.")
		return
	}
	if err != nil {
		log.Print(err)
		return
	}
	defer session.Close()
	// Output: Run mcpgen login first.
}

func ExampleWithBrowser() {
	ctx := context.Background()
	serverURL, _, stop := startProtectedServer()
	defer stop()
	openURL := oauthtest.Browse // In a real program, OpenURL of github.com/pkg/browser.

	login := oauth.UserLogin(oauth.WithBrowser(openURL))
	session, err := runtime.Connect(ctx, runtime.URL(serverURL, login))
	if err != nil {
		log.Print(err)
		return
	}
	defer session.Close()
	fmt.Println("connected:", session.Ping(ctx) == nil)

	had, err := oauth.Logout(ctx, serverURL)
	fmt.Println("logged out:", had, err)
	// Output:
	// connected: true
	// logged out: true <nil>
}

func ExampleClientCredentials() {
	ctx := context.Background()
	serverURL, issuer, stop := startProtectedServer()
	defer stop()
	secret := "service-secret"

	service := oauth.ClientCredentials("reporter", secret, oauth.WithIssuer(issuer))
	session, err := runtime.Connect(ctx, runtime.URL(serverURL, service))
	if err != nil {
		log.Print(err)
		return
	}
	defer session.Close()
	fmt.Println("connected:", session.Ping(ctx) == nil)
	// Output: connected: true
}

func ExampleWorkloadIdentity() {
	ctx := context.Background()
	serverURL, issuer, stop := startProtectedServer()
	defer stop()
	tokenFile := "testdata/workload-token"

	workload := oauth.WorkloadIdentity("job", func(context.Context, string) (string, error) {
		jwt, err := os.ReadFile(tokenFile) // The platform replaces this file before it expires.
		return string(jwt), err
	}, oauth.WithIssuer(issuer))
	session, err := runtime.Connect(ctx, runtime.URL(serverURL, workload))
	if err != nil {
		log.Print(err)
		return
	}
	defer session.Close()
	fmt.Println("connected:", session.Ping(ctx) == nil)
	// Output: connected: true
}

// startProtectedServer stands in for a hosted MCP server and its authorization server.
func startProtectedServer() (serverURL, issuer string, stop func()) {
	provider := &oauthtest.Provider{
		Clients:   map[string]string{"reporter": "service-secret", "job": ""},
		Assertion: assertionIs(func() string { return "a.workload.jwt" }),
	}
	stopProvider := provider.Listen()
	server := newServer(provider.Protect)
	if err := server.Listen("127.0.0.1:0"); err != nil {
		panic(err)
	}
	return server.URL(mcptest.Streamable), provider.URL, func() {
		server.Close()
		stopProvider()
	}
}

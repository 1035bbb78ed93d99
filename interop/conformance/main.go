// Command conformance is the client that the official MCP conformance suite runs:
//
//	conformance client --command BINARY --requirements 2026-07-28 -o out
//
// It uses the public API alone, and only chooses what to call. "go test" in this folder runs the
// suite and judges its results.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/mcpgen/mcpgen/runtime"
)

const (
	scenarioEnv = "MCP_CONFORMANCE_SCENARIO"
	contextEnv  = "MCP_CONFORMANCE_CONTEXT"
	// finished is printed when a scenario ends with no error.
	finished = "finished"
)

// input is what the suite hands to the client in some scenarios.
type input struct {
	ToolCalls []struct {
		Name      string          `json:"name"`
		Arguments json.RawMessage `json:"arguments"`
	} `json:"toolCalls"`
	ClientID     string `json:"client_id"`
	ClientSecret string `json:"client_secret"`
	Issuer       string `json:"issuer"`
	PrivateKey   string `json:"private_key_pem"`
	WorkloadJWT  string `json:"valid_jwt"`
	IDPClientID  string `json:"idp_client_id"`
	IDPTokenURL  string `json:"idp_token_endpoint"`
	IDToken      string `json:"idp_id_token"`
}

func main() {
	if err := run(context.Background(), os.Getenv(scenarioEnv), os.Args[len(os.Args)-1]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Println(finished)
}

func run(ctx context.Context, scenario, url string) error {
	var given input
	if err := json.Unmarshal([]byte(cmp.Or(os.Getenv(contextEnv), "{}")), &given); err != nil {
		return fmt.Errorf("%s: %w", contextEnv, err)
	}
	plan, known := scenarios[scenario]
	var auth []runtime.HTTPOption
	if strings.HasPrefix(scenario, "auth/") {
		dir, err := os.MkdirTemp("", "conformance")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		plan, auth = script{use: callTools("test-tool")}, []runtime.HTTPOption{identity(scenario, given, dir)}
	} else if !known {
		return fmt.Errorf("%s names no scenario that this client knows: %q", scenarioEnv, scenario)
	}
	session, err := runtime.Connect(ctx, runtime.URL(url, auth...), plan.options...)
	if err != nil {
		return err
	}
	defer session.Close()
	return plan.use(ctx, session, given)
}

package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
)

// TestMain lets the suite run the test binary as the client.
func TestMain(m *testing.M) {
	if os.Getenv(scenarioEnv) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

// optional lists the scenarios outside the required sets that must pass too.
var optional = []string{
	"json-schema-2020-12-preservation",
	"auth/2025-03-26-oauth-metadata-backcompat",
	"auth/2025-03-26-oauth-endpoint-fallback",
	"auth/client-credentials-basic",
	"auth/client-credentials-jwt",
	"auth/enterprise-managed-authorization",
	"auth/wif-jwt-bearer",
	"auth/dpop",
	"auth/dpop-nonce",
}

// refusals gives the reason for which the client must give up in some scenarios. In all others it
// must finish.
var refusals = map[string]string{
	"auth/scope-retry-limit":        "HTTP 403",
	"auth/resource-mismatch":        "describes the resource",
	"auth/metadata-issuer-mismatch": "gives its issuer as",
	"auth/iss-supported-missing":    "does not name its issuer",
	"auth/iss-wrong-issuer":         "came from the issuer",
	"auth/iss-unexpected":           "came from the issuer",
	"auth/iss-normalized":           "came from the issuer",
}

func TestRequiredScenarios(t *testing.T) {
	for revision, count := range map[string]int{"2025-11-25": 18, "2026-07-28": 32} {
		t.Run(revision, func(t *testing.T) {
			required := requiredBy(t, revision)
			if len(required) != count {
				t.Fatalf("the suite requires %d scenarios, want %d", len(required), count)
			}
			results := runSuite(t, "--requirements", revision)
			for _, scenario := range required {
				t.Run(scenario, func(t *testing.T) { judge(t, scenario, results) })
			}
		})
	}
}

func TestOptionalScenarios(t *testing.T) {
	for _, scenario := range optional {
		t.Run(scenario, func(t *testing.T) { judge(t, scenario, runSuite(t, "--scenario", scenario)) })
	}
}

func requiredBy(t *testing.T, revision string) []string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(referee.NodeModules(t), "@modelcontextprotocol", "conformance", "requirements", revision+".yaml"))
	referee.Check(t, err)
	var requirements struct{ Client []string }
	referee.Check(t, yaml.Unmarshal(data, &requirements))
	return requirements.Client
}

var timeSuffix = regexp.MustCompile(`-\d{4}-\d\d-\d\dT[^/]*$`)

// runSuite returns the folder of each scenario's results. The suite's exit code overlooks warnings
// and scenarios with no checks, so it is not used.
func runSuite(t *testing.T, selection ...string) map[string]string {
	t.Helper()
	self, err := os.Executable()
	referee.Check(t, err)
	out := t.TempDir()
	argv := referee.Command(t, referee.Conformance, append([]string{"client", "--command", self, "-o", out}, selection...)...)
	log, _ := exec.CommandContext(t.Context(), argv[0], argv[1:]...).CombinedOutput()

	results := map[string]string{}
	referee.Check(t, fs.WalkDir(os.DirFS(out), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "checks.json" {
			results[timeSuffix.ReplaceAllString(filepath.Dir(path), "")] = filepath.Join(out, filepath.Dir(path))
		}
		return err
	}))
	if len(results) == 0 {
		t.Fatalf("the suite wrote no results:\n%s", log)
	}
	return results
}

// judge passes a scenario that has a success, no failure and no warning, and that the client ended
// in the right way.
func judge(t *testing.T, scenario string, results map[string]string) {
	t.Helper()
	if results[scenario] == "" {
		t.Fatal("the suite did not run this scenario")
	}
	read := func(name string) []byte {
		data, err := os.ReadFile(filepath.Join(results[scenario], name))
		referee.Check(t, err)
		return data
	}
	type check struct{ ID, Status, Description, ErrorMessage string }
	var checks []check
	referee.Check(t, json.Unmarshal(read("checks.json"), &checks))
	if !slices.ContainsFunc(checks, func(c check) bool { return c.Status == "SUCCESS" }) {
		t.Error("no check succeeded")
	}
	for _, c := range checks {
		if c.Status == "FAILURE" || c.Status == "WARNING" {
			t.Errorf("%s %s: %s %s", c.Status, c.ID, c.Description, c.ErrorMessage)
		}
	}
	stderr := string(read("stderr.txt"))
	if reason, refuses := refusals[scenario]; refuses && !strings.Contains(stderr, reason) {
		t.Errorf("the client must give up with %q, but said %q", reason, stderr)
	} else if !refuses && !strings.Contains(string(read("stdout.txt")), finished) {
		t.Errorf("the client did not finish: %s", stderr)
	}
}

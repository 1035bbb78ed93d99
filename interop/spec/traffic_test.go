// Package spec_test checks the client's messages against the protocol's JSON Schemas.
package spec_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
	"github.com/mcpgen/mcpgen/runtime"
)

// sent is one message that a server in the runtime's tests received.
type sent struct{ Test, Version, Message string }

// recordTraffic runs the runtime's tests, which save what the client sends.
func recordTraffic(t *testing.T) []sent {
	dir := t.TempDir()
	tests := exec.CommandContext(t.Context(), "go", "test", "-count=1", "./runtime")
	tests.Dir, tests.Env = referee.Root(t), append(os.Environ(), "MCPGEN_TEST_TRAFFIC="+dir)
	if out, err := tests.CombinedOutput(); err != nil {
		t.Errorf("the runtime's tests: %v\n%s", err, out)
	}
	files, err := filepath.Glob(filepath.Join(dir, "*.jsonl"))
	referee.Check(t, err)
	var traffic []sent
	for _, file := range files {
		data, err := os.ReadFile(file)
		referee.Check(t, err)
		for lines := json.NewDecoder(bytes.NewReader(data)); ; {
			var message sent
			err := lines.Decode(&message)
			if errors.Is(err, io.EOF) {
				break
			}
			referee.Check(t, err)
			traffic = append(traffic, message)
		}
	}
	return traffic
}

func TestEveryMessageSentIsValid(t *testing.T) {
	revisions := loadRevisions(t)
	counts := map[string]map[string]int{}
	for version := range revisions {
		counts[version] = map[string]int{}
	}
	traffic := recordTraffic(t)
	for _, message := range traffic {
		revision := revisions[message.Version]
		if revision == nil {
			t.Errorf("%s: no revision %q for %.300s", message.Test, message.Version, message.Message)
			continue
		}
		kind, err := revision.check(message.Message)
		// One report of each kind is enough to read.
		if counts[message.Version][kind]++; err != nil && !revision.reported[kind] {
			revision.reported[kind] = true
			t.Errorf("%s: invalid in %s: %.1000s\n%v", message.Test, message.Version, message.Message, err)
		}
	}

	// The check is as good as its coverage: all that a client can send must have been seen.
	neverSent := []string{"notifications/progress", "notifications/tasks/status", "tasks/list"}
	for _, version := range runtime.ProtocolVersions() {
		for method := range revisions[version].methods {
			if counts[version][method] == 0 && !slices.Contains(neverSent, method) {
				t.Errorf("no test sends %s in %s", method, version)
			}
		}
		t.Logf("%s: %v", version, slices.Sorted(maps.Keys(counts[version])))
	}
	t.Logf("checked %d messages", len(traffic))
}

func TestInvalidMessagesAreCaught(t *testing.T) {
	revisions := loadRevisions(t)
	const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`
	for _, bad := range []struct{ version, message string }{
		{"2024-11-05", `{"id":1,"method":"ping"}`},
		{"2024-11-05", `{"jsonrpc":"2.0","id":1,"result":{"action":"accept"}}`},
		{"2025-03-26", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a","arguments":null}}`},
		{"2025-06-18", `{"jsonrpc":"2.0","id":1,"method":"tasks/get","params":{"taskId":"a"}}`},
		{"2025-06-18", `{"jsonrpc":"2.0","id":1,"result":{"roots":null}}`},
		{"2025-11-25", `{"jsonrpc":"2.0","id":1,"result":{"role":"assistant","model":"m"}}`},
		{"2025-11-25", `{"jsonrpc":"2.0","id":1,"method":"notifications/initialized"}`},
		{"2025-11-25", `{"jsonrpc":"2.0","id":1,"method":"ping","id":2}`},
		{"2026-07-28", `{"jsonrpc":"2.0","id":1,"method":"tools/list","params":{}}`},
		{"2026-07-28", `{"jsonrpc":"2.0","id":1,"method":"ping","params":{` + meta + `}}`},
		{"2026-07-28", `{"jsonrpc":"2.0","id":1,"method":"tasks/get","params":{` + meta + `}}`},
		{"2026-07-28", `{"jsonrpc":"2.0","id":1,"result":{"resultType":"complete"}}`},
	} {
		if _, err := revisions[bad.version].check(bad.message); err == nil {
			t.Errorf("passed as valid in %s: %s", bad.version, bad.message)
		}
	}
}

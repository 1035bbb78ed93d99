package install

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
)

func TestCheckoutWithAReplace(t *testing.T) {
	u := newUser(t)
	u.writeProgram()
	u.run(`
		go mod init example.com/app
		go mod edit -require=` + module + `@v0.0.0 -replace=` + module + `="$CHECKOUT" -tool=` + module + `/cmd/mcpgen
		go mod tidy -e
		go generate`)
	u.expectTypedCall()

	// A runtime of another age lacks the constant that the client names.
	u.run(`sed -i.old 's/\.SupportsV[0-9]*/.SupportsV0/' books/*.go`)
	output, _ := u.try("go build")
	position := regexp.MustCompile(`(books/\w+\.go):(\d+):\d+: undefined: \w+\.SupportsV0`).FindStringSubmatch(output)
	if position == nil {
		t.Fatalf("go build printed %q", output)
	}
	source, err := os.ReadFile(filepath.Join(u.dir, position[1]))
	referee.Check(t, err)
	line, _ := strconv.Atoi(position[2])
	if failing := strings.Split(string(source), "\n")[line-1]; !regexp.MustCompile(`// .*update.*generate`).MatchString(failing) {
		t.Errorf("the failing line does not say what to do: %s", failing)
	}
}

func TestBinaryBuiltInACheckout(t *testing.T) {
	u := newUser(t)
	u.writeProgram()
	u.follow(referee.Mcpgen(t) + " -o ./books -- ./bookshop")
	u.expectTypedCall()
}

func TestGitURL(t *testing.T) {
	// The repository holds the working tree, so that changes are tested before they are committed.
	host := newUser(t)
	host.run(`
		git init -q -b main mcpgen
		git -C mcpgen --work-tree="$CHECKOUT" add -A
		git -C mcpgen -c user.name=test -c user.email=test@example.invalid commit -qm snapshot`)
	commit := strings.TrimSpace(host.run("git -C mcpgen rev-parse --short=12 HEAD"))
	proxy := "file://" + strings.TrimSpace(host.run("go env GOMODCACHE")) + "/cache/download," + strings.TrimSpace(host.run("go env GOPROXY"))

	gitUser := func(t *testing.T) *user {
		u := newUser(t)
		u.writeProgram()
		// The snapshot stays out of the real module cache, and git can reach nothing but files.
		u.env = append(u.env, "GOMODCACHE="+filepath.Join(host.dir, "modules"), "GOPROXY="+proxy, "GOBIN="+u.dir,
			"GIT_CONFIG_GLOBAL="+filepath.Join(u.dir, "gitconfig"), "GIT_ALLOW_PROTOCOL=file")
		u.run("git config --global url.file://" + host.dir + "/mcpgen.insteadOf https://" + module)
		return u
	}
	t.Run("go get -tool", func(t *testing.T) {
		u := gitUser(t)
		u.run(`
			go mod init example.com/app
			GOPRIVATE=github.com/mcpgen go get -tool ` + module + `/cmd/mcpgen@main
			go generate`)
		u.expectTypedCall()
		u.expect("go tool mcpgen version", commit)
	})
	t.Run("go install", func(t *testing.T) {
		u := gitUser(t)
		u.run("GOPRIVATE=github.com/mcpgen go install " + module + "/cmd/mcpgen@main")
		u.expect("./mcpgen version", commit)
		u.follow("./mcpgen -o ./books -- ./bookshop")
		u.expectTypedCall()
	})
}

package referee

import (
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// Program is a pinned outside program.
type Program string

// The programs, each named by its executable.
const (
	Node         Program = "node" // Node 22, which can import the TypeScript SDK from [NodeModules]
	Everything   Program = "mcp-server-everything"
	Filesystem   Program = "mcp-server-filesystem"
	Memory       Program = "mcp-server-memory"
	Playwright   Program = "playwright-mcp"
	Supergateway Program = "supergateway"
	Conformance  Program = "conformance"
	GoServer     Program = "everything-server" // the Go SDK's conformance server
	GoClient     Program = "everything-client" // the Go SDK's conformance client
	FastMCP      Program = "fastmcp"
	Python       Program = "python" // can import fastmcp and mcp
	Nginx        Program = "nginx"
	Gitea        Program = "gitea"
)

//go:embed assets
var assets embed.FS

// A kit is a set of packages that one command installs into one folder.
type kit struct {
	name    string
	pins    []string
	install func(dir string, pins []string) error
}

var (
	npmKit = kit{"npm", []string{
		"node@22.22.3",
		"supergateway@4.0.0",
		"@playwright/mcp@0.0.88",
		"@modelcontextprotocol/conformance@0.2.0-alpha.12",
		"@modelcontextprotocol/server-everything@2026.8.31",
		"@modelcontextprotocol/server-filesystem@2026.8.31",
		"@modelcontextprotocol/server-memory@2026.8.31",
	}, npmInstall}
	goKit = kit{"go", []string{
		"github.com/modelcontextprotocol/go-sdk/conformance/everything-server@v1.8.0",
		"github.com/modelcontextprotocol/go-sdk/conformance/everything-client@v1.8.0",
	}, goInstall}
	pythonKit = kit{"python", []string{"python=3.12", "fastmcp=3.1.0", "mcp=1.28.1"}, condaInstall}
	nginxKit  = kit{"nginx", []string{"nginx=1.31.1"}, condaInstall}
	giteaKit  = kit{"gitea", []string{"gitea=1.25.5"}, condaInstall}
)

func npmInstall(dir string, pins []string) error {
	install := []string{"npm", "install", "--prefix", dir, "--save-exact", "--no-audit", "--no-fund"}
	_, err := output(dir, nil, slices.Concat(install, pins)...)
	return err
}

func goInstall(dir string, pins []string) error {
	_, err := output(dir, []string{"GOBIN=" + dir}, slices.Concat([]string{"go", "install"}, pins)...)
	return err
}

func condaInstall(dir string, pins []string) error {
	if _, err := exec.LookPath("micromamba"); err != nil {
		return fmt.Errorf("%w: installing %v needs micromamba on PATH", ErrUnavailable, pins)
	}
	create := []string{
		"micromamba", "create", "--yes", "--quiet", "--prefix", filepath.Join(dir, "env"),
		"--override-channels", "--channel", "conda-forge",
	}
	_, err := output(dir, nil, slices.Concat(create, pins)...)
	return err
}

// path returns the path of a file in the kit, and installs the kit on first use.
func (k kit) path(name string) (string, error) {
	dir, err := inCache(k.name, k.pins, func(dir string) error {
		complete := filepath.Join(dir, "complete")
		if _, err := os.Stat(complete); err == nil {
			return nil
		}
		// An interrupted run may have left half an installation.
		if err := os.RemoveAll(dir); err != nil {
			return err
		}
		if err := os.Mkdir(dir, 0o750); err != nil {
			return err
		}
		if err := k.install(dir, k.pins); err != nil {
			return err
		}
		return os.WriteFile(complete, nil, 0o600)
	})
	return filepath.Join(dir, name), err
}

// asset returns the path of a copy on disk of an embedded file.
func asset(name string) (string, error) {
	data, err := assets.ReadFile("assets/" + name)
	if err != nil {
		return "", err
	}
	return kit{"asset", []string{name, string(data)}, func(dir string, _ []string) error {
		return os.WriteFile(filepath.Join(dir, name), data, 0o600)
	}}.path(name)
}

// Command returns the command line that runs p with args, and installs p on
// first use. The line needs nothing from the environment but PATH, and Node
// programs started by it listen on loopback only.
func (p Program) Command(args ...string) ([]string, error) {
	argv, err := p.launcher()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p, err)
	}
	return append(argv, args...), nil
}

func (p Program) launcher() ([]string, error) {
	switch p {
	case GoServer, GoClient:
		path, err := goKit.path(string(p))
		return []string{path}, err
	case FastMCP, Python:
		path, err := pythonKit.path("env/bin/" + string(p))
		return WithEnv([]string{path}, "FASTMCP_CHECK_FOR_UPDATES=off", "PYTHONDONTWRITEBYTECODE=1"), err
	case Nginx:
		if path, err := exec.LookPath("nginx"); err == nil {
			return []string{path}, nil
		}
		path, err := nginxKit.path("env/sbin/nginx")
		return []string{path}, err
	case Gitea:
		path, err := giteaKit.path("env/bin/gitea")
		return []string{path}, err
	case Node:
		preload, err := asset("loopback.cjs")
		if err != nil {
			return nil, err
		}
		path, err := npmKit.path("node_modules/.bin/node")
		return []string{path, "--require", preload}, err
	default:
		script, err := npmKit.path("node_modules/.bin/" + string(p))
		if err != nil {
			return nil, err
		}
		return Node.Command(script)
	}
}

// Command is [Program.Command] for tests.
func Command(tb testing.TB, p Program, args ...string) []string {
	tb.Helper()
	return must(tb, func() ([]string, error) { return p.Command(args...) })
}

// NodeModules returns the folder of the installed npm packages.
func NodeModules(tb testing.TB) string {
	tb.Helper()
	return must(tb, func() (string, error) { return npmKit.path("node_modules") })
}

// WithEnv returns a command line that runs argv with NAME=VALUE settings added.
func WithEnv(argv []string, settings ...string) []string {
	return slices.Concat([]string{"env"}, settings, argv)
}

// Dist builds the release archives, mcpgen_VERSION_OS_ARCH.tar.gz (.zip for Windows), and their
// checksums. Run it from the repository's root:
//
//	go run ./internal/dist [-o FOLDER] [OS/ARCH ...]
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"debug/buildinfo"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

var allTargets = []string{
	"darwin/amd64", "darwin/arm64",
	"linux/amd64", "linux/arm64",
	"windows/amd64", "windows/arm64",
}

func main() {
	log.SetFlags(0)
	out := flag.String("o", "dist", "`folder` for the archives")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = allTargets
	}
	if err := release(context.Background(), *out, targets); err != nil {
		log.Fatal("dist: ", err)
	}
}

func release(ctx context.Context, out string, targets []string) error {
	if err := os.MkdirAll(out, 0o777); err != nil {
		return err
	}
	var checksums bytes.Buffer
	for _, target := range targets {
		name, data, err := pack(ctx, target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := os.WriteFile(filepath.Join(out, name), data, 0o666); err != nil {
			return err
		}
		fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(data), name)
		fmt.Println(filepath.Join(out, name))
	}
	return os.WriteFile(filepath.Join(out, "checksums.txt"), checksums.Bytes(), 0o666)
}

// pack builds mcpgen for one OS/ARCH, and returns its archive's name and bytes.
func pack(ctx context.Context, target string) (string, []byte, error) {
	goos, goarch, _ := strings.Cut(target, "/")
	binary, err := build(ctx, goos, goarch)
	if err != nil {
		return "", nil, err
	}
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		return "", nil, err
	}
	readme, err := os.ReadFile("README.md")
	if err != nil {
		return "", nil, err
	}
	program, extension, write := "mcpgen", "tar.gz", writeTarGz
	if goos == "windows" {
		program, extension, write = "mcpgen.exe", "zip", writeZip
	}
	var archive bytes.Buffer
	err = write(&archive, commitTime(info), []member{{program, 0o755, binary}, {"README.md", 0o644, readme}})
	version := strings.TrimPrefix(strings.Trim(info.Main.Version, "()"), "v")
	return fmt.Sprintf("mcpgen_%s_%s_%s.%s", version, goos, goarch, extension), archive.Bytes(), err
}

func build(ctx context.Context, goos, goarch string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "mcpgen-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(scratch, "mcpgen")
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", binary, "./cmd/mcpgen")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("go build: %w", err)
	}
	return os.ReadFile(binary)
}

// commitTime dates an archive's files, so that one commit always gives the same checksums.
func commitTime(info *buildinfo.BuildInfo) time.Time {
	for _, setting := range info.Settings {
		if when, err := time.Parse(time.RFC3339, setting.Value); setting.Key == "vcs.time" && err == nil {
			return when
		}
	}
	return time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC) // the earliest date that zip can hold
}

package install

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/interop/internal/referee"
)

func TestReleaseArchives(t *testing.T) {
	u := newUser(t)
	u.run(`go run -C "$CHECKOUT" ./internal/dist -o "$PWD/dist"`)
	u.run(fmt.Sprintf("tar xzf dist/mcpgen_*_%s_%s.tar.gz", runtime.GOOS, runtime.GOARCH))
	version := strings.TrimPrefix(strings.Trim(strings.Fields(u.run("./mcpgen version"))[1], "()"), "v")

	checksums := u.run("cat dist/checksums.txt")
	for _, goos := range []string{"linux", "darwin", "windows"} {
		for _, goarch := range []string{"amd64", "arm64"} {
			name := fmt.Sprintf("mcpgen_%s_%s_%s.tar.gz", version, goos, goarch)
			if goos == "windows" {
				name = strings.Replace(name, ".tar.gz", ".zip", 1)
			}
			archive, err := os.ReadFile(filepath.Join(u.dir, "dist", name))
			referee.Check(t, err)
			if !strings.Contains(checksums, fmt.Sprintf("%x  %s\n", sha256.Sum256(archive), name)) {
				t.Errorf("checksums.txt lacks the sum of %s:\n%s", name, checksums)
			}
			info, err := buildinfo.Read(bytes.NewReader(programIn(u, name, archive)))
			referee.Check(t, err)
			if built := info.String(); !strings.Contains(built, "GOOS="+goos) || !strings.Contains(built, "GOARCH="+goarch) {
				t.Errorf("%s holds:\n%s", name, built)
			}
		}
	}

	u.writeProgram()
	u.follow("./mcpgen -o ./books -- ./bookshop")
	u.expectTypedCall()
}

func programIn(u *user, name string, archive []byte) []byte {
	u.t.Helper()
	if !strings.HasSuffix(name, ".zip") {
		return []byte(u.run("tar xzOf dist/" + name + " mcpgen"))
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	referee.Check(u.t, err)
	program, err := fs.ReadFile(files, "mcpgen.exe")
	referee.Check(u.t, err)
	return program
}

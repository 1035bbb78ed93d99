package main

import (
	"fmt"
	"os"
	"path/filepath"
	goruntime "runtime"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/mcpgen/mcpgen/cmd/mcpgen/internal/project"
)

const modulePath = "github.com/mcpgen/mcpgen"

// runtimeHint returns the commands that a module needs before the package in dir builds, or "".
func runtimeHint(dir string) string {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return ""
	}
	goMod := project.FindUpwards(dir, "go.mod")
	if goMod == "" {
		return "The client is not in a Go module yet. In your project's folder, run:\n" +
			"  go mod init example.com/app\n" + addRuntimeCommands()
	}
	if requiresRuntime(goMod) || workspaceHasRuntime(dir) {
		return ""
	}
	return fmt.Sprintf("The client imports mcpgen's runtime, which %s lacks. In that module, run:\n%s",
		goMod, addRuntimeCommands())
}

func requiresRuntime(goMod string) bool {
	data, _ := os.ReadFile(goMod) // the go command reports a broken file better than a hint could
	file, err := modfile.ParseLax(goMod, data, nil)
	if err != nil {
		return false
	}
	isRuntime := func(r *modfile.Require) bool { return r.Mod.Path == modulePath }
	return modfile.ModulePath(data) == modulePath || slices.ContainsFunc(file.Require, isRuntime)
}

func workspaceHasRuntime(dir string) bool {
	goWork := project.FindUpwards(dir, "go.work")
	data, _ := os.ReadFile(goWork)
	work, err := modfile.ParseWork(goWork, data, nil)
	return err == nil && slices.ContainsFunc(work.Use, func(use *modfile.Use) bool {
		if filepath.IsAbs(use.Path) {
			return requiresRuntime(filepath.Join(use.Path, "go.mod"))
		}
		return requiresRuntime(filepath.Join(filepath.Dir(goWork), use.Path, "go.mod"))
	})
}

// addRuntimeCommands gives the route that matches this binary: the version that the go command
// downloaded, or else a checkout.
func addRuntimeCommands() string {
	info, ok := debug.ReadBuildInfo()
	wasDownloaded := ok && info.Main.Sum != ""
	if wasDownloaded && module.Check(modulePath, info.Main.Version) == nil {
		return fmt.Sprintf("  GOPRIVATE=github.com/mcpgen go get %s/runtime@%s", modulePath, info.Main.Version)
	}
	checkout, explanation := sourceCheckout(), ""
	if checkout == "" {
		checkout, explanation = "CHECKOUT", "\nCHECKOUT is the path of your clone of mcpgen."
	}
	replace := fmt.Sprintf("-replace=%s=%s", modulePath, checkout)
	if strings.Contains(checkout, " ") {
		replace = `"` + replace + `"`
	}
	return fmt.Sprintf("  go mod edit -require=%s@v0.0.0 %s && go mod tidy -e%s", modulePath, replace, explanation)
}

// sourceCheckout returns the folder that this binary was built from, if it is still there.
func sourceCheckout() string {
	_, file, _, _ := goruntime.Caller(0)
	root := filepath.Dir(filepath.Dir(filepath.Dir(file)))
	data, _ := os.ReadFile(filepath.Join(root, "go.mod"))
	if !filepath.IsAbs(root) || modfile.ModulePath(data) != modulePath {
		return ""
	}
	return root
}

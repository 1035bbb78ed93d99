package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A workspace is the folder that a file's relative paths start from.
type workspace struct {
	root string
	// project is set for a project's own file, whose servers start in root.
	project bool
}

// identify tells from a file's absolute path which editor it belongs to, and which folder it serves.
func identify(path, currentFolder string) (*dialect, workspace) {
	names := func(pattern string) bool { return namesFile(pattern, path) }
	dir := filepath.Dir(path)
	for _, d := range dialects {
		if slices.ContainsFunc(d.userFiles, names) {
			return d, workspace{root: currentFolder}
		}
		if i := slices.IndexFunc(d.projectFiles, names); i >= 0 {
			if inEditorsFolder := strings.Contains(d.projectFiles[i], "/"); inEditorsFolder {
				dir = filepath.Dir(dir)
			}
			return d, workspace{root: dir, project: true}
		}
		if slices.ContainsFunc(d.otherFiles, names) {
			return d, workspace{root: dir}
		}
	}
	return common, workspace{root: dir}
}

// namesFile reports whether one of a dialect's patterns fits path.
func namesFile(pattern, path string) bool {
	folder, name := filepath.Split(pattern)
	if name != "*" && !strings.EqualFold(name, filepath.Base(path)) {
		return false
	}
	dir := filepath.Dir(path)
	if strings.HasPrefix(folder, "~") {
		return expandHome(folder) == dir
	}
	return folder == "" || filepath.Clean(folder) == filepath.Base(dir)
}

func (w workspace) locate(path string) string {
	path = expandHome(path)
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(w.root, path)
}

// projectFolders returns the folders under which an editor may keep this workspace's settings, with the
// nearest last. Claude Code takes the root of the repository, and for a linked worktree that of the main one.
func (w workspace) projectFolders() []string {
	folders := []string{w.root}
	if resolved, err := filepath.EvalSymlinks(w.root); err == nil {
		folders = append(folders, resolved)
	}
	for dir := folders[len(folders)-1]; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		git := filepath.Join(dir, ".git")
		if !exists(git) {
			continue
		}
		folders = append(folders, dir)
		link, _ := os.ReadFile(git) // a file only in a worktree
		if main, _, linked := strings.Cut(strings.TrimPrefix(string(link), "gitdir: "), "/.git/worktrees/"); linked {
			folders = append(folders, workspace{root: dir}.locate(main))
		}
		break
	}
	slices.Reverse(folders)
	return slices.Compact(folders)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func expandHome(path string) string {
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return path
	}
	return filepath.Join(home, path[1:])
}

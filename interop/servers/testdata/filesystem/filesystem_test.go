package filesystem_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpgen/mcpgen/runtime"

	"scratch/live"
	"scratch/stdio/filesystem"
)

func TestEditingAFolder(t *testing.T) {
	live.Each(t, nil, func(t *testing.T, s live.Server) {
		ctx, c := t.Context(), live.Connect(t, s, filesystem.Connect)
		dir := filepath.Join(s.Command[len(s.Command)-1], "notes")
		draft, final := filepath.Join(dir, "draft.txt"), filepath.Join(dir, "final é.txt")

		live.Must(c.CreateDirectory(ctx, filesystem.CreateDirectoryParams{Path: dir}))(t)
		live.Must(c.WriteFile(ctx, filesystem.WriteFileParams{Path: draft, Content: "one\n\"two\"\nthree\n"}))(t)
		live.Must(c.EditFile(ctx, filesystem.EditFileParams{Path: draft, Edits: []filesystem.EditFileEdit{{OldText: "three", NewText: "три"}}}))(t)
		live.Must(c.MoveFile(ctx, filesystem.MoveFileParams{Source: draft, Destination: final}))(t)
		live.Equal(t, string(live.Must(os.ReadFile(final))(t)), "one\n\"two\"\nтри\n")

		head := live.Must(c.ReadTextFile(ctx, filesystem.ReadTextFileParams{Path: final, Head: new(2.0)}))(t)
		live.Equal(t, head.Output.Content, "one\n\"two\"")

		type entry struct{ Name, Type string }
		var tree []entry
		live.Check(t, live.Must(c.DirectoryTree(ctx, filesystem.DirectoryTreeParams{Path: dir}))(t).Decode(&tree))
		live.Equal(t, tree, []entry{{"final é.txt", "file"}})

		large := strings.Repeat("A line that is repeated until the file is large.\n", 40_000)
		live.Must(c.WriteFile(ctx, filesystem.WriteFileParams{Path: draft, Content: large}))(t)
		if got := live.Must(c.ReadTextFile(ctx, filesystem.ReadTextFileParams{Path: draft}))(t).Output.Content; got != large {
			t.Errorf("wrote %d bytes, and read %d others", len(large), len(got))
		}

		_, err := c.ReadTextFile(ctx, filesystem.ReadTextFileParams{Path: filepath.Join(dir, "absent")})
		if _, ok := errors.AsType[*runtime.ToolError](err); !ok || !strings.Contains(err.Error(), "ENOENT") {
			t.Errorf("got %v, want a ToolError with the server's reason", err)
		}
	})
}

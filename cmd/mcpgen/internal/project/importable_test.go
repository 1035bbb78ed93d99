package project

import (
	"path/filepath"
	"testing"
)

func TestOnlyThePathInTheModuleMustBeImportable(t *testing.T) {
	root := folderWith(t, map[string]string{"my project/go.mod": "module m"})
	for path, want := range map[string]bool{
		"my project": true, "my project/internal/my-client_2.0": true, "my project/a/vendor": true,
		"my project/my client": false, "my project/a b/client": false, "my project/bücher": false,
		"my project/aux": false, "my project/a@b": false, "my project/vendor/client": false,
		"no module/client": true, "no module/my client": false,
	} {
		err := (&Folder{Dir: filepath.Join(root, path)}).checkImportable()
		if (err == nil) != want {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

package state

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFoldersThatAreNotOursAreRefusedAndLeftAlone(t *testing.T) {
	for _, test := range []struct{ file, content, want string }{
		{"kubeconfig", "mine", "its kubeconfig would be overwritten"},
		{"state.json", `{"format":2}`, "has format 2 and this release reads up to 1"},
		{"state.json", `{"other":"program"}`, "is not Settle's"},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, test.file), []byte(test.content), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
		content, _ := os.ReadFile(filepath.Join(dir, test.file))
		if entries, _ := os.ReadDir(dir); len(entries) != 1 || string(content) != test.content {
			t.Errorf("the folder with %s was changed", test.content)
		}
	}
}

func TestATakenPortIsReplaced(t *testing.T) {
	dir, err := Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer dir.Close()
	addresses := map[string]bool{}
	for range 2 {
		listener, err := dir.Listen()
		if err != nil {
			t.Fatal(err)
		}
		defer listener.Close()
		addresses[listener.Addr().String()] = true
	}
	if len(addresses) != 2 {
		t.Errorf("got %v", addresses)
	}
}

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/settle-k8s/settle/internal/needs"
)

// editedTree returns a folder with one file of the repository, in which the first old is replaced.
func editedTree(t *testing.T, path, old, replacement string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(needs.Root(), path))
	if err != nil || !strings.Contains(string(data), old) {
		t.Fatalf("looking for %q in %s: %v", old, path, err)
	}
	return treeWith(t, path, strings.Replace(string(data), old, replacement, 1))
}

// treeWith returns a folder with one file.
func treeWith(t *testing.T, path, content string) string {
	t.Helper()
	tree := t.TempDir()
	if err := os.MkdirAll(filepath.Dir(filepath.Join(tree, path)), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(tree, path), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return tree
}

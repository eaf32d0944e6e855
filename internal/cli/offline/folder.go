package offline

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle-k8s/settle/internal/cli/yamltext"
)

// mark is the first line of a file that we wrote. It holds the file's name, so
// that a copy under another name does not count as ours. This is a stored format.
func mark(name string) string {
	return "# " + name + " is written by settle render, which overwrites or removes it."
}

// WriteFolder writes a file for each object into dir, and removes those that it
// wrote earlier and no longer needs. It changes nothing if a name is taken by another file.
func WriteFolder(dir string, objects []*unstructured.Unstructured) (removed []string, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	ours := map[string]bool{}
	for _, entry := range entries {
		ours[entry.Name()] = entry.Type().IsRegular() && isMarked(dir, entry.Name())
	}
	files := map[string][]byte{}
	for _, obj := range objects {
		name := strings.TrimPrefix(fmt.Sprintf("%s_%s_%s.yaml", obj.GetNamespace(), obj.GetName(), strings.ToLower(obj.GetKind())), "_")
		if marked, exists := ours[name]; exists && !marked {
			return nil, fmt.Errorf("%s was not written by settle render: move it away, or choose another folder", filepath.Join(dir, name))
		}
		text, err := yamltext.Block(obj)
		if err != nil {
			return nil, err
		}
		files[name] = append([]byte(mark(name)+"\n"), text...)
	}

	for name, text := range files {
		if err := replace(filepath.Join(dir, name), text); err != nil {
			return nil, err
		}
	}
	for _, entry := range entries {
		if name := entry.Name(); ours[name] && files[name] == nil {
			if err := os.Remove(filepath.Join(dir, name)); err != nil {
				return removed, err
			}
			removed = append(removed, name)
		}
	}
	return removed, nil
}

func isMarked(dir, name string) bool {
	f, err := os.Open(filepath.Join(dir, name))
	if err != nil {
		return false
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 512))
	return bytes.HasPrefix(bytes.TrimPrefix(start, []byte("\ufeff")), []byte(mark(name)))
}

// replace leaves a file that is already right untouched, and never leaves half of one.
func replace(path string, text []byte) error {
	if old, err := os.ReadFile(path); bytes.Equal(old, text) || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".settle-render-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	_, err = f.Write(text)
	if err := errors.Join(err, f.Chmod(0o644), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

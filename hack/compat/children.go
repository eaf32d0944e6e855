package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/settle-k8s/settle/internal/manifest"
)

// compareChildren compares the golden files of two trees. It reports the changes
// with which an upgrade would restart pods or lose children.
func compareChildren(release, current string) (changes []change, err error) {
	err = fs.WalkDir(os.DirFS(release), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".golden") {
			return err
		}
		before, err := readObjects(filepath.Join(release, path))
		if err != nil {
			return nil // This golden file holds something other than objects.
		}
		after, err := readObjects(filepath.Join(current, path))
		if err != nil {
			return err
		}
		for _, old := range before {
			for _, what := range childChanges(old, after) {
				changes = append(changes, change{text: fmt.Sprintf("%s: %s %s: %s", path, old.GetKind(), old.GetName(), what)})
			}
		}
		return nil
	})
	return changes, err
}

func childChanges(old manifest.Object, children []manifest.Object) (changes []string) {
	now, found := counterpart(old, children)
	if !found {
		return []string{"it is gone"}
	}
	for _, path := range []string{"metadata.labels", "spec.selector", "spec.template", "spec.volumeClaimTemplates"} {
		was, _, _ := unstructured.NestedFieldNoCopy(old.Object, strings.Split(path, ".")...)
		is, _, _ := unstructured.NestedFieldNoCopy(now.Object, strings.Split(path, ".")...)
		if !reflect.DeepEqual(was, is) {
			changes = append(changes, path+" changed, so an upgrade would restart pods or lose children")
		}
	}
	return changes
}

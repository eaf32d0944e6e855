package main

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/settle-k8s/settle/internal/manifest"
)

// readObjects returns the objects in a YAML file. A file that does not exist has none.
func readObjects(path string) ([]manifest.Object, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return manifest.Parse(path, data)
}

// counterpart returns the object that has the same kind and name as old.
func counterpart(old manifest.Object, objects []manifest.Object) (manifest.Object, bool) {
	i := slices.IndexFunc(objects, func(o manifest.Object) bool { return o.GetKind() == old.GetKind() && o.GetName() == old.GetName() })
	if i < 0 {
		return manifest.Object{}, false
	}
	return objects[i], true
}

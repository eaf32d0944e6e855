package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/settle-k8s/settle/internal/controller/renderer"
	"github.com/settle-k8s/settle/internal/manifest"
)

// compareChildren compares the golden files of two trees. It reports the changes
// with which an upgrade would restart pods or lose children.
func compareChildren(release, current string) (changes []change, err error) {
	err = fs.WalkDir(os.DirFS(release), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".golden") {
			return err
		}
		before, err := readGolden(filepath.Join(release, path))
		if err != nil {
			return nil // This golden file holds something other than objects.
		}
		for _, old := range before {
			found, err := childChanges(old, filepath.Join(current, path))
			if err != nil {
				return err
			}
			for _, what := range found {
				changes = append(changes, change{text: fmt.Sprintf("%s: %s %s: %s", path, old.GetKind(), old.GetName(), what)})
			}
		}
		return nil
	})
	return changes, err
}

// childChanges compares a child of the release with its counterpart in a golden file. A pod template may differ only if a newer
// version of the renderer made it, and NAME.vN.golden shows that the release's version N still gives the release's template.
func childChanges(old manifest.Object, golden string) (changes []string, err error) {
	children, err := readGolden(golden)
	if err != nil {
		return nil, err
	}
	now, found := counterpart(old, children)
	if !found {
		return []string{"it is gone"}, nil
	}
	for _, path := range []string{"metadata.labels", "spec.selector", "spec.volumeClaimTemplates"} {
		if differ(old, now, path) {
			changes = append(changes, path+" changed, so an upgrade would restart pods or lose children")
		}
	}

	path := "spec.template"
	if old.GetKind() == "CronJob" {
		path = "spec.jobTemplate.spec.template"
	}
	if !differ(old, now, path) {
		return changes, nil
	}
	if rendererOf(now) <= rendererOf(old) {
		return append(changes, path+" changed with no new version of the renderer, so an upgrade would restart pods"), nil
	}
	frozen := fmt.Sprintf("%s.v%d.golden", strings.TrimSuffix(golden, ".golden"), rendererOf(old))
	if children, err = readGolden(frozen); err != nil {
		return nil, err
	}
	if kept, found := counterpart(old, children); !found || differ(old, kept, path) {
		changes = append(changes, fmt.Sprintf("%s changed, and %s does not have the release's: copy the release's file there", path, filepath.Base(frozen)))
	}
	return changes, nil
}

func differ(a, b manifest.Object, path string) bool {
	was, _, _ := unstructured.NestedFieldNoCopy(a.Object, strings.Split(path, ".")...)
	is, _, _ := unstructured.NestedFieldNoCopy(b.Object, strings.Split(path, ".")...)
	return !reflect.DeepEqual(was, is)
}

func rendererOf(workload manifest.Object) renderer.Version {
	return cmp.Or(renderer.Parse(workload.GetAnnotations()[renderer.Annotation]), &renderer.Stamp{}).Version
}

// counterpart returns the object that has the same kind and name as old.
func counterpart(old manifest.Object, objects []manifest.Object) (manifest.Object, bool) {
	i := slices.IndexFunc(objects, func(o manifest.Object) bool { return o.GetKind() == old.GetKind() && o.GetName() == old.GetName() })
	if i < 0 {
		return manifest.Object{}, false
	}
	return objects[i], true
}

// readGolden returns the objects in a golden file. A file that does not exist has none.
// RedisFailover's golden files are a list of objects with no kinds.
func readGolden(path string) ([]manifest.Object, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var list []map[string]any
	if yaml.Unmarshal(data, &list) != nil {
		return manifest.Parse(path, data)
	}
	objects := make([]manifest.Object, len(list))
	for i, fields := range list {
		objects[i].Unstructured = &unstructured.Unstructured{Object: fields}
		for kind, field := range map[string]string{
			"StatefulSet": "spec.serviceName", "Deployment": "spec.strategy", "Service": "spec.ports", "PodDisruptionBudget": "spec.maxUnavailable", "ConfigMap": "data",
		} {
			if _, found, _ := unstructured.NestedFieldNoCopy(fields, strings.Split(field, ".")...); found {
				objects[i].SetKind(kind)
			}
		}
	}
	return objects, nil
}

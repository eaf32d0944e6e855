// Package kustomize builds the folders given to -k as kubectl does: with no plugins and no Helm, and with
// no network access unless a kustomization names a remote base. It is apart from package manifest so that
// programs that import the library's test helpers do not depend on kustomize.
package kustomize

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/settle-k8s/settle/internal/manifest"
)

// Builder builds kustomizations. The zero value is ready for use.
type Builder struct {
	// Reading is told of each file before it is read, also of one that turns out not to exist.
	Reading func(path string)
	// OldPatches accepts a bare path as an item of patches, as kustomize did before version 5. Kubebuilder 2
	// wrote such kustomizations.
	OldPatches bool
}

// Build returns the objects of the kustomizations, in order. The error joins a [*manifest.Error] for each faulty one.
func (b Builder) Build(dirs ...string) ([]manifest.Object, error) {
	var objects []manifest.Object
	var errs []error
	seen := map[string]bool{}
	for _, dir := range dirs {
		if id := filepath.Clean(dir); !seen[id] {
			seen[id] = true
			built, err := b.build(dir)
			objects, errs = append(objects, built...), append(errs, err)
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return objects, nil
}

func (b Builder) build(dir string) ([]manifest.Object, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, &manifest.Error{File: dir, Message: "-k takes the folder that holds a kustomization, and -f takes a file"}
	}
	options := krusty.MakeDefaultOptions()
	options.Reorder = krusty.ReorderOptionUnspecified // Namespaces come first, unless the kustomization has sortOptions.
	resources, err := krusty.MakeKustomizer(options).Run(disk{filesys.MakeFsOnDisk(), b}, dir)
	var text []byte
	if err == nil {
		text, err = resources.AsYaml()
	}
	if err != nil {
		return nil, &manifest.Error{File: dir, Message: explain(err)}
	}
	return manifest.ParseGenerated(dir, text)
}

// quotations match where kustomize's errors repeat their input, which may be a Secret's values.
var quotations = []struct {
	pattern *regexp.Regexp
	instead string
}{
	{regexp.MustCompile(`(?s)literal sources? .*`), "each of a generator's literals must be KEY=VALUE"},
	{regexp.MustCompile(`(?s)(trouble configuring builtin \w+) with config: .*?\n` + "`"), "$1"},
	{regexp.MustCompile(`(?s)\[patch: ".*"\]|\[path: "([^"]*)"\]`), "the patch $1"},
	{regexp.MustCompile(`(?s)(map\[|map\[string\]interface \{\}\{|\{").*`), "…"},
	{regexp.MustCompile(`(?s)(invalid utf8 bytes).*`), "$1"},
	{regexp.MustCompile("`[^`]*`"), "…"},
	{regexp.MustCompile(`(?s)\n.*`), ""},
}

func explain(err error) string {
	message := strings.ReplaceAll(err.Error(), "errors:\n ", "errors:")
	switch {
	case strings.Contains(message, "must specify --enable-helm"):
		return "it uses helmCharts, which -k does not run: pipe `kustomize build --enable-helm` to -f -"
	case strings.Contains(message, "external plugins disabled"):
		return "it uses a plugin, which -k does not run: pipe `kustomize build --enable-alpha-plugins` to -f -"
	case strings.HasPrefix(message, "must build at directory") && strings.HasSuffix(message, "no such file or directory"):
		return "no such folder"
	case strings.HasPrefix(message, "unable to find one of"):
		return "the folder has no kustomization.yaml: give plain manifests to -f"
	}
	for _, q := range quotations {
		message = q.pattern.ReplaceAllString(message, q.instead)
	}
	return message
}

// disk is the file system as kustomize sees it under a Builder's options.
type disk struct {
	filesys.FileSystem
	Builder
}

// CleanedAbs is kustomize's first step with every file, and the only one with a file that is missing.
func (d disk) CleanedAbs(path string) (filesys.ConfirmedDir, string, error) {
	if d.Reading != nil {
		d.Reading(path)
	}
	return d.FileSystem.CleanedAbs(path)
}

// ReadFile, with OldPatches, gives each bare path among a kustomization's patches the form that kustomize reads today.
func (d disk) ReadFile(path string) ([]byte, error) {
	data, err := d.FileSystem.ReadFile(path)
	if err != nil || !d.OldPatches || !slices.Contains(konfig.RecognizedKustomizationFileNames(), filepath.Base(path)) {
		return data, err
	}
	kustomization, err := yaml.Parse(string(data))
	if err != nil || kustomization.Field("patches") == nil {
		return data, nil //nolint:nilerr // Kustomize reports what is wrong with the file.
	}
	patches := kustomization.Field("patches").Value.Content()
	for i, patch := range patches {
		if patch.Kind == yaml.ScalarNode {
			patches[i] = yaml.NewMapRNode(&map[string]string{"path": patch.Value}).YNode()
		}
	}
	text, err := kustomization.String()
	return []byte(text), err
}

package dev

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/manifest/kustomize"
)

// input is the content of the files at one time.
type input struct {
	objects []manifest.Object
	crds    []*apiextensionsv1.CustomResourceDefinition
}

// files reads the user's paths, and reads them again when they change.
type files struct {
	paths          []string
	kustomizations []string
	stdin          []byte
	reader         manifest.Reader
	scheme         *runtime.Scheme
	ownCRDs        []*apiextensionsv1.CustomResourceDefinition
	loaded         versions // at the last load
	// kustomized are the files that the kustomizations read, or looked for, at the last load.
	kustomized []string
}

func newFiles(o Options, say func(format string, args ...any)) (*files, error) {
	f := &files{paths: o.Paths, kustomizations: o.Kustomizations, scheme: runtime.NewScheme(), ownCRDs: config.CRDs()}
	f.reader.Skipped = func(path, why string) {
		if o.Dir == "" || filepath.Dir(path) != filepath.Clean(o.Dir) {
			say("Skipped %s: %s", path, why)
		}
	}
	f.reader.Warned = func(message string) { say("Warning: %s", message) }
	var err error
	if slices.Contains(o.Paths, "-") {
		f.stdin, err = io.ReadAll(io.LimitReader(o.Stdin, manifest.MaxFileSize+1))
	}
	return f, errors.Join(err, clientgoscheme.AddToScheme(f.scheme), apiextensionsv1.AddToScheme(f.scheme))
}

// serves reports whether a kind is built in or one of Settle's.
func (f *files) serves(kind schema.GroupVersionKind) bool {
	return f.scheme.Recognizes(kind) || slices.ContainsFunc(f.ownCRDs, func(crd *apiextensionsv1.CustomResourceDefinition) bool { return crd.Spec.Group == kind.Group })
}

func (f *files) load() (input, error) {
	f.kustomized = nil
	f.loaded = f.versions() // This comes first, so that a save during the read counts as a change.
	f.reader.Stdin = bytes.NewReader(f.stdin)
	objects, err := f.reader.Read(f.paths...)
	built, buildErr := f.build()
	if err := errors.Join(err, buildErr); err != nil {
		return input{}, err
	}
	objects = append(objects, built...)
	if given := slices.Concat(f.paths, f.kustomizations); len(objects) == 0 && len(given) > 0 {
		return input{}, fmt.Errorf("no objects in %s", strings.Join(given, ", "))
	}
	crds, crdErr := manifest.CRDs(objects)
	if err := manifest.NewSchemas(f.scheme, slices.Concat(f.ownCRDs, crds)...).Check(objects...); err != nil {
		return input{}, err
	}
	return input{objects, crds}, crdErr
}

// build runs the kustomizations, and notes which files they depend on.
func (f *files) build() ([]manifest.Object, error) {
	read := versions{}
	objects, err := kustomize.Builder{Reading: func(path string) { read[path] = versionOf(path) }}.Build(f.kustomizations...)
	for path, was := range read {
		// The files of a remote base are gone once it is built.
		if was == (version{}) || versionOf(path) != (version{}) {
			f.kustomized, f.loaded[path] = append(f.kustomized, path), was
		}
	}
	return objects, err
}

// awaitChange returns when the files differ from the last load and have stopped changing, or ctx ends.
// It polls, which unlike notifications copes with renames, new folders, links and network mounts.
func (f *files) awaitChange(ctx context.Context) {
	previous := f.loaded
	_ = wait.PollUntilContextCancel(ctx, 250*time.Millisecond, false, func(context.Context) (bool, error) {
		now := f.versions()
		settled := !maps.Equal(now, f.loaded) && maps.Equal(now, previous)
		previous = now
		return settled, nil
	})
}

// version changes when a file is saved. It is zero for a file that does not exist.
type version struct{ size, modified int64 }

// versions are by path.
type versions map[string]version

func versionOf(path string) version {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		return version{info.Size(), info.ModTime().UnixNano()}
	}
	return version{}
}

func (f *files) versions() versions {
	names := slices.Clone(f.kustomized)
	for _, path := range f.paths {
		found, _ := manifest.Reader{}.Files(path)
		names = append(names, found...)
	}
	now := versions{}
	for _, name := range names {
		now[name] = versionOf(name)
	}
	return now
}

package dev

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/manifest"
)

// input is the content of the files at one time.
type input struct {
	objects []manifest.Object
	crds    []*apiextensionsv1.CustomResourceDefinition
}

// files reads the user's paths, again and again.
type files struct {
	paths   []string
	stdin   []byte
	skipped func(path, why string)
	warned  func(message string)
	scheme  *runtime.Scheme
	ownCRDs []*apiextensionsv1.CustomResourceDefinition
	loaded  string // the fingerprint at the last load
}

func newFiles(o Options, say func(format string, args ...any)) (*files, error) {
	f := &files{paths: o.Paths, scheme: runtime.NewScheme(), ownCRDs: config.CRDs()}
	f.skipped = func(path, why string) {
		if o.Dir == "" || filepath.Dir(path) != filepath.Clean(o.Dir) {
			say("Skipped %s: %s", path, why)
		}
	}
	f.warned = func(message string) { say("Warning: %s", message) }
	var err error
	if slices.Contains(o.Paths, "-") {
		f.stdin, err = io.ReadAll(io.LimitReader(o.Stdin, manifest.MaxFileSize+1))
	}
	return f, errors.Join(err, clientgoscheme.AddToScheme(f.scheme), apiextensionsv1.AddToScheme(f.scheme))
}

func (f *files) load() (input, error) {
	f.loaded = f.fingerprint() // first, so that a save during the read counts as a change
	objects, err := manifest.Reader{Stdin: bytes.NewReader(f.stdin), Skipped: f.skipped, Warned: f.warned}.Read(f.paths...)
	if err != nil {
		return input{}, err
	}
	if len(objects) == 0 && len(f.paths) > 0 {
		return input{}, fmt.Errorf("no objects in %s", strings.Join(f.paths, ", "))
	}
	crds, crdErr := manifest.CRDs(objects)
	if err := manifest.NewSchemas(f.scheme, slices.Concat(f.ownCRDs, crds)...).Check(objects...); err != nil {
		return input{}, err
	}
	return input{objects, crds}, crdErr
}

// awaitChange returns when the files differ from the last load and have come to rest, or ctx ends.
// It polls, which unlike notifications copes with renames, new folders, links and network mounts.
func (f *files) awaitChange(ctx context.Context) {
	ticker := time.NewTicker(250 * time.Millisecond)
	defer ticker.Stop()
	for previous := f.loaded; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		now := f.fingerprint()
		if now != f.loaded && now == previous {
			return
		}
		previous = now
	}
}

func (f *files) fingerprint() string {
	var b strings.Builder
	for _, path := range f.paths {
		names, _ := manifest.Reader{}.Files(path)
		for _, name := range names {
			if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
				fmt.Fprintln(&b, name, info.Size(), info.ModTime().UnixNano())
			}
		}
	}
	return b.String()
}

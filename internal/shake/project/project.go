// Package project finds the parts of a shake in an operator's repository, by the layout that Kubebuilder gives
// it: the install, the samples and the manager's main package. Each function says what it tried if it finds nothing.
package project

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"go/build"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/manifest/kustomize"
)

// kustomizationIn returns the path of the folder's kustomization, or "".
func kustomizationIn(dir string) string {
	for _, name := range konfig.RecognizedKustomizationFileNames() {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// base returns the folder, or the base within it, that has a kustomization, or "".
func base(dir string) string {
	for _, dir := range []string{dir, dir + "/base"} {
		if kustomizationIn(dir) != "" {
			return dir
		}
	}
	return ""
}

// Kustomize builds the kustomizations of a shake. Many operators keep the ones that an old Kubebuilder wrote.
var Kustomize = kustomize.Builder{OldPatches: true}

// Install returns the kustomizations that install the operator in the current folder, and their objects.
func Install() (dirs []string, objects []manifest.Object, err error) {
	if base("config/default") == "" {
		return nil, nil, errors.New("there is no kustomization in config/default: give the install with -k or -f")
	}
	// Some projects install their CRDs and roles apart from the rest.
	for _, part := range []struct{ dir, kind string }{{"config/default", ""}, {"config/crd", "CustomResourceDefinition"}, {"config/rbac", "ClusterRole"}} {
		if dir := base(part.dir); dir != "" && !slices.ContainsFunc(objects, func(o manifest.Object) bool { return o.GetKind() == part.kind }) {
			built, err := Kustomize.Build(dir)
			if err != nil {
				return nil, nil, err
			}
			dirs, objects = append(dirs, dir), append(objects, built...)
		}
	}
	return dirs, objects, nil
}

// Samples returns the files in config/samples that hold an object of one of the CRDs. If the folder has a
// kustomization, only the files that it lists count, in its order. Such folders also hold templates and patches, so any
// other file is only left out, with a warning.
func Samples(setup []manifest.Object, warn func(message string)) (samples []string, err error) {
	const dir = "config/samples"
	crds, err := manifest.CRDs(slices.DeleteFunc(slices.Clone(setup), func(o manifest.Object) bool { return o.GetKind() != "CustomResourceDefinition" }))
	if err != nil {
		return nil, err
	}
	served := map[schema.GroupVersionKind]bool{}
	for _, crd := range crds {
		for _, version := range crd.Spec.Versions {
			served[schema.GroupVersionKind{Group: crd.Spec.Group, Version: version.Name, Kind: crd.Spec.Names.Kind}] = version.Served
		}
	}
	files, _ := filepath.Glob(dir + "/*.y*ml") // The pattern is valid.
	if listed := listedIn(base(dir)); len(listed) > 0 {
		files = listed
	}
	for _, file := range files {
		if objects, err := (manifest.Reader{}).Read(file); err != nil {
			warn("leaving out a sample that cannot be read: " + err.Error())
		} else if slices.ContainsFunc(objects, func(o manifest.Object) bool { return served[o.GroupVersionKind()] }) {
			samples = append(samples, file)
		} else if len(objects) > 0 {
			warn(fmt.Sprintf("leaving out %s, since no CRD of the install serves the kind %q in %q", file, objects[0].GetKind(), objects[0].GetAPIVersion()))
		}
	}
	if len(samples) == 0 {
		return nil, fmt.Errorf("no file in %s holds an object of the install's CRDs: give at least one --step", dir)
	}
	return samples, nil
}

// listedIn returns the resources of the folder's kustomization, if it has one that can be read.
func listedIn(dir string) (paths []string) {
	var kustomization types.Kustomization
	if data, err := os.ReadFile(kustomizationIn(dir)); dir == "" || err != nil || kustomization.Unmarshal(data) != nil {
		return nil
	}
	for _, resource := range kustomization.Resources {
		paths = append(paths, filepath.Join(dir, resource))
	}
	return paths
}

// Main returns the manager's main package.
func Main() (string, error) {
	tried := []string{"./cmd", ".", "./cmd/manager", "./cmd/operator", "./cmd/controller", "./cmd/controller-manager"}
	for _, pattern := range []string{"./cmd/*-manager", "./cmd/*-operator", "./cmd/*-controller"} {
		matches, _ := filepath.Glob(pattern) // The pattern is valid.
		for _, match := range matches {
			tried = append(tried, "./"+match)
		}
	}
	for _, dir := range tried {
		if pkg, err := build.ImportDir(dir, 0); err == nil && pkg.IsCommand() {
			return dir, nil
		}
	}
	return "", fmt.Errorf("there is no main package in any of %s", strings.Join(tried, ", "))
}

// Program returns where [Build] puts the manager of the current folder. That is outside the repository.
func Program() (string, error) {
	cache, cacheErr := os.UserCacheDir()
	here, err := os.Getwd()
	sum := sha256.Sum256([]byte(here))
	return filepath.Join(cache, "settle", "shake", fmt.Sprintf("%s-%x", filepath.Base(here), sum[:4]), "manager"), errors.Join(cacheErr, err)
}

// Build runs a command line that builds the manager. It returns the compiler's output in the error.
func Build(ctx context.Context, argv []string) error {
	if output, err := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("building the controller: %w\n%s", err, output)
	}
	return nil
}

// Command image builds Go programs into a minimal non-root image, with no Docker.
//
//	go run ./hack/image -name NAME:TAG [-platforms LIST] (-o FILE | -push) PACKAGE...
//
// The programs are in /usr/local/bin, and the first is the entrypoint. The same
// source gives the same digest.
package main

import (
	"archive/tar"
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

var (
	imageName = flag.String("name", "", "name and tag of the image")
	platforms = flag.String("platforms", "linux/amd64,linux/arm64", "platforms, with commas")
	output    = flag.String("o", "", "archive to write: for one platform as `docker save` does, for several in OCI layout")
	push      = flag.Bool("push", false, "push, with the credentials that `docker login` stores")
	ldflags   = flag.String("ldflags", "-s -w", "flags for the Go linker")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(packages []string) error {
	if len(packages) == 0 || (*output != "") == *push {
		return errors.New("name the packages, and give either -o or -push")
	}
	tag, err := name.NewTag(*imageName)
	if err != nil {
		return fmt.Errorf("-name: %w", err)
	}
	scratch, err := os.MkdirTemp("", "image-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)

	var image v1.Image
	var index v1.ImageIndex = empty.Index
	for text := range strings.SplitSeq(*platforms, ",") {
		platform, err := v1.ParsePlatform(text)
		if err != nil {
			return fmt.Errorf("-platforms: %w", err)
		}
		if image, err = build(platform, packages, scratch); err != nil {
			return fmt.Errorf("building for %s: %w", platform, err)
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform}})
	}
	switch {
	case *push:
		return remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain))
	case !strings.Contains(*platforms, ","):
		return tarball.WriteToFile(*output, tag, image)
	}
	return writeLayout(tag, index, filepath.Join(scratch, "layout"))
}

func build(platform *v1.Platform, packages []string, scratch string) (v1.Image, error) {
	compile := exec.Command("go", append([]string{"build", "-ldflags", *ldflags, "-o", scratch + "/"}, packages...)...)
	compile.Env, compile.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+platform.OS, "GOARCH="+platform.Architecture), os.Stderr
	if err := compile.Run(); err != nil {
		return nil, err
	}
	var files bytes.Buffer
	archive := tar.NewWriter(&files)
	add := func(name, source string, mode int64) error {
		data, err := os.ReadFile(source)
		if err != nil {
			return err
		}
		if err = archive.WriteHeader(&tar.Header{Name: name, Mode: mode, Size: int64(len(data))}); err == nil {
			_, err = archive.Write(data)
		}
		return err
	}
	for _, pkg := range packages {
		if err := add("usr/local/bin/"+path.Base(pkg), filepath.Join(scratch, path.Base(pkg)), 0o755); err != nil {
			return nil, err
		}
	}
	// Root certificates, for a CFP or a database behind TLS, come from this machine.
	const roots = "etc/ssl/certs/ca-certificates.crt"
	if add(roots, "/"+roots, 0o644) != nil && add(roots, "/etc/ssl/cert.pem", 0o644) != nil {
		log.Print("warning: this machine has no bundle of root certificates, so the image has none")
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(files.Bytes())), nil },
		tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON), &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{User: "65532:65532", Env: []string{"PATH=/usr/local/bin"}, Entrypoint: []string{path.Base(packages[0])}},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}

func writeLayout(tag name.Tag, index v1.ImageIndex, dir string) error {
	root, err := layout.Write(dir, empty.Index)
	if err != nil {
		return err
	}
	names := map[string]string{"io.containerd.image.name": strings.Replace(tag.Name(), "index.docker.io/", "docker.io/", 1), "org.opencontainers.image.ref.name": tag.TagStr()}
	if err := root.AppendIndex(index, layout.WithAnnotations(names)); err != nil {
		return err
	}
	file, err := os.Create(*output)
	if err != nil {
		return err
	}
	archive := tar.NewWriter(file)
	return errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), file.Close())
}

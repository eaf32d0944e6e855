package controlplane

import (
	"bufio"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	binaryName  = "settle-cluster"
	rootModule  = "github.com/settle-k8s/settle"
	mainPackage = rootModule + "/cluster/cmd/" + binaryName
)

// Find returns the path of settle-cluster. It looks in $SETTLE_CLUSTER, beside the running program
// and on PATH, and last builds it into the user's cache folder, reporting to progress.
func Find(ctx context.Context, progress io.Writer) (string, error) {
	if path := os.Getenv("SETTLE_CLUSTER"); path != "" {
		found, err := exec.LookPath(path)
		if err != nil {
			return "", fmt.Errorf("SETTLE_CLUSTER names no program (correct it or unset it): %w", err)
		}
		return found, nil
	}
	if self, err := os.Executable(); err == nil {
		if resolved, err := filepath.EvalSymlinks(self); err == nil {
			self = resolved
		}
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), binaryName)); err == nil {
			return path, nil
		}
	}
	if path, err := exec.LookPath(binaryName); err == nil {
		return path, nil
	}
	src, err := findSource()
	if err == nil {
		var path string
		if path, err = src.build(ctx, progress); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not installed (put it on PATH, or set SETTLE_CLUSTER) and cannot be built: %w", binaryName, err)
}

// source is what settle-cluster can be built from.
type source struct {
	id     string // changes whenever the binary would
	dir    string // where to run `go install`
	target string
}

var pseudoVersion = regexp.MustCompile(`\d{14}-([0-9a-f]{12})(\+dirty)?$`)

// findSource picks the checkout that this program was built from, or else its published version.
func findSource() (source, error) {
	if _, file, _, ok := runtime.Caller(0); ok && filepath.IsAbs(file) {
		dir := filepath.Join(filepath.Dir(file), "..", "..", "cluster")
		if id, err := hashTree(dir); err == nil {
			return source{id: id, dir: dir, target: "./cmd/" + binaryName}, nil
		}
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path != rootModule || !strings.HasPrefix(module.Version, "v") {
				continue
			}
			version := module.Version
			// The two modules share commits, but not the base of a pseudo-version.
			if match := pseudoVersion.FindStringSubmatch(version); match != nil {
				version = match[1]
			}
			return source{id: version, target: mainPackage + "@" + version}, nil
		}
	}
	return source{}, errors.New("this program does not know which version of Settle it was built from")
}

func hashTree(dir string) (string, error) {
	hash := sha256.New()
	err := fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || path != "go.mod" && (!strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go")) {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, path))
		fmt.Fprintf(hash, "%s %d %s", path, len(data), data)
		return err
	})
	return fmt.Sprintf("src-%x", hash.Sum(nil)[:8]), err
}

func (s source) build(ctx context.Context, progress io.Writer) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, "settle", s.id)
	path := filepath.Join(dir, binaryName)
	built := func() bool { _, err := os.Stat(path); return err == nil }
	if built() {
		return path, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if locked, _ := lock.TryLock(); !locked {
		fmt.Fprintf(progress, "Waiting for another process that is building %s.\n", binaryName)
		if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
			return "", err
		}
	}
	defer lock.Close()
	if built() {
		return path, nil
	}

	fmt.Fprintf(progress, "Building %s into %s. This happens once, and compiles Kubernetes: allow several minutes.\n", binaryName, dir)
	// Others use the binary without the lock, so it must appear in one step.
	staging := filepath.Join(dir, "new")
	defer os.RemoveAll(staging)
	// The flags and variables are the Makefile's, so that both builds are as quick, and share a cache.
	cmd := exec.CommandContext(ctx, "go", "install", "-v", "-gcflags=all=-dwarf=false", "-ldflags=-s -w", s.target)
	cmd.Dir = s.dir
	cmd.Env = append(os.Environ(), "GOBIN="+staging, "CGO_ENABLED=0", "GOWORK=off", "GOGC=400", "GOMEMLIMIT=1500MiB")
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	if err := runCounting(cmd, progress); err != nil {
		return "", fmt.Errorf("go install %s: %w", s.target, err)
	}
	return path, os.Rename(filepath.Join(staging, binaryName), path)
}

// runCounting runs a verbose go command, which names each package that it compiles.
func runCounting(cmd *exec.Cmd, progress io.Writer) error {
	output, err := cmd.StderrPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	var messages strings.Builder
	packages, start := 0, time.Now()
	for lines := bufio.NewScanner(output); lines.Scan(); {
		switch line := lines.Text(); {
		case strings.HasPrefix(line, "go: downloading"):
		case strings.Contains(line, " "):
			messages.WriteString("\n" + line)
		default:
			if packages++; packages%200 == 0 {
				fmt.Fprintf(progress, "  %d packages compiled after %s\n", packages, time.Since(start).Round(time.Second))
			}
		}
	}
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("%w%s", err, messages.String())
	}
	return nil
}

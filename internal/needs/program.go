package needs

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/version"
)

// requirement says which builds of a program the tests can use.
type requirement struct {
	// versionArgs make the program print its version, which the first group of pattern matches.
	versionArgs, pattern string
	oldest               string
	// noWrapper is set for programs that reach a cluster. A wrapper may ignore
	// KUBECONFIG, and so turn a test on the cluster of the person who runs it.
	noWrapper bool
}

var requirements = map[string]requirement{
	"kubectl":      {"version --client", `Client Version: v(\d+\.\d+)\.\d+\n`, "1.34", true},
	"helm":         {"version --short", `^v(\d+\.\d+)`, "4.0", true},
	"promtool":     {"--version", `version (\d+\.\d+)`, "2.42", false},
	"redis-server": {"--version", ` v=(\d+\.\d+)`, "7.0", false},
	"postgres":     {"--version", `\(PostgreSQL\) (\d+\.\d+)`, "13.0", false},
}

// Program returns the path of a program on the PATH. If there is none, or
// it is not [Suitable], the test is skipped, or fails in CI.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err == nil {
		err = Suitable(path)
	}
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatalf(".ci/run must install %s: %v", name, err)
	} else if err != nil {
		t.Skipf("this test needs %s: %v", name, err)
	}
	return path
}

// Suitable returns an error if the program is older than the tests need, or is a wrapper where that matters.
func Suitable(path string) error {
	want, known := requirements[filepath.Base(path)]
	if !known {
		return nil
	}
	if want.noWrapper {
		if err := checkNoWrapper(path); err != nil {
			return err
		}
	}
	cmd := exec.Command(path, strings.Fields(want.versionArgs)...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+os.DevNull)
	output, err := cmd.CombinedOutput()
	match := regexp.MustCompile(want.pattern).FindSubmatch(output)
	if err != nil || match == nil {
		return errors.Join(fmt.Errorf("%s does not report the version of a stock build: %q", path, output), err)
	}
	if have, err := version.ParseGeneric(string(match[1])); err != nil || have.LessThan(version.MustParseGeneric(want.oldest)) {
		return fmt.Errorf("%s has version %s, and the tests need at least %s", path, match[1], want.oldest)
	}
	return nil
}

// checkNoWrapper refuses a script, and a link to a program of another name, as Snap and version managers install.
func checkNoWrapper(path string) error {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	file, err := os.Open(target)
	if err != nil {
		return err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 2))
	if err != nil {
		return err
	}
	if bytes.Equal(start, []byte("#!")) || filepath.Base(target) != filepath.Base(path) {
		return fmt.Errorf("%s is a wrapper", path)
	}
	return nil
}

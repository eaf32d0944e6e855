//go:build e2e

// Package docs runs the commands in the README and the docs, with the programs in bin/.
package docs

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/settle-k8s/settle/internal/needs"
)

var (
	shellBlock   = regexp.MustCompile("(?s)```sh\n(.*?)```")
	expectsNo    = regexp.MustCompile(`(?m)^(.*?) +# exits 1$`)
	needsCluster = regexp.MustCompile(`(?m)^(kubectl|helm|curl|settle (wait|tree|check|diff|import|release)) `)
)

// prelude makes the commands end by themselves.
const prelude = `set -eux
settle() {
  case " $* " in
    *" -- "* | *" --once "*) command settle "$@" ;;
    " dev "*) command settle "$@" --once ;;
    *) command settle "$@" ;;
  esac
}
make() {
  command make -n "$@" >/dev/null
  if [ "$1" = demo ]; then $(command make -n demo | tail -n 1) --once; fi
}
`

func TestTheCommandsInTheDocsWork(t *testing.T) {
	root := needs.Root()
	pages, _ := filepath.Glob(filepath.Join(root, "docs/*.md"))
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		var script strings.Builder
		for _, block := range shellBlock.FindAllStringSubmatch(string(text), -1) {
			script.WriteString(expectsNo.ReplaceAllString(block[1], `status=0; $1 || status=$$?; test $$status = 1`))
		}
		if script.Len() == 0 {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			args := []string{"bash", "-c", prelude + script.String()}
			if needsCluster.MatchString(script.String()) {
				needs.Program(t, "kubectl")
				dev := []string{filepath.Join(root, "bin/settle"), "dev"}
				if strings.Contains(script.String(), "helm install") {
					needs.Program(t, "helm")
					dev = append(dev, "--no-operator")
				}
				args = append(append(dev, "--"), args...)
			}
			cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
			cmd.Dir = checkout(t, root)
			cmd.Env = append(os.Environ(), "PATH="+filepath.Join(root, "bin")+":"+os.Getenv("PATH"), "KUBECONFIG="+filepath.Join(cmd.Dir, "none"),
				"KUBECACHEDIR="+t.TempDir(), "MAKEFLAGS=", "MAKELEVEL=")
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v:\n%s", err, out[max(0, len(out)-4000):])
			}
		})
	}
}

// checkout returns a folder with the repository's files, so that commands can write there.
func checkout(t *testing.T, root string) string {
	dir := t.TempDir()
	files := exec.Command("sh", "-c", `git ls-files -z --cached --others --exclude-standard | tar --null -T - -c | tar -x -C "$0"`, dir)
	files.Dir = root
	if err := errors.Join(files.Run(), os.Symlink(filepath.Join(root, "bin"), filepath.Join(dir, "bin"))); err != nil {
		t.Fatal(err)
	}
	return dir
}

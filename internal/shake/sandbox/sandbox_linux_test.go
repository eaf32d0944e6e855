package sandbox

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var ports = Options{ListenPort: 443, DialPort: 9443}

// TestMain lets the test binary stand in for a controller that passes what it gets on DialPort to ListenPort and back.
func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] != "relay" {
		m.Run()
		return
	}
	listener := must(net.ListenTCP("tcp", loopback(ports.DialPort)))
	fmt.Println("listening")
	client, server := must(listener.Accept()), must(net.DialTCP("tcp", nil, loopback(ports.ListenPort)))
	must(io.Copy(server, client))
	_ = server.CloseWrite()
	must(io.Copy(client, server))
	client.Close()
	must(io.ReadAll(os.Stdin))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func command(t *testing.T, argv ...string) *exec.Cmd {
	t.Helper()
	if err := Check(); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skipf("this test needs unprivileged user namespaces: %v", err)
	}
	cmd := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

type running struct {
	*Box
	stdin  io.WriteCloser
	output *bufio.Reader
}

func run(t *testing.T, cmd *exec.Cmd, o Options) running {
	t.Helper()
	r := running{stdin: must(cmd.StdinPipe()), output: bufio.NewReader(must(cmd.StdoutPipe()))}
	cmd.Stderr = cmd.Stdout
	var err error
	if r.Box, err = Start(cmd, o); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		r.Listener.Close()
		_ = cmd.Wait()
	})
	return r
}

func (r running) await(t *testing.T, want string) {
	t.Helper()
	if got, err := r.output.ReadString('\n'); got != want+"\n" {
		t.Fatalf("the command printed %q (%v), want %q", got, err, want)
	}
}

func expectRest(t *testing.T, r io.Reader, want string) {
	t.Helper()
	if diff := cmp.Diff(want, string(must(io.ReadAll(r)))); diff != "" {
		t.Error(diff)
	}
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestTwoSandboxesUseTheSamePortsInBothDirections(t *testing.T) {
	t.Parallel()
	var boxes []running
	for range 2 {
		r := run(t, command(t, must(os.Executable()), "relay"), ports)
		r.await(t, "listening")
		boxes = append(boxes, r)
	}
	for _, r := range boxes {
		client := must(net.Dial("tcp", r.Addr))
		defer client.Close()
		fmt.Fprint(client, "to ", r.Addr)
		_ = client.(*net.TCPConn).CloseWrite()
		server := must(r.Listener.Accept())
		expectRest(t, server, "to "+r.Addr)
		fmt.Fprint(server, "from ", r.Addr)
		server.Close()
		expectRest(t, client, "from "+r.Addr)
	}
}

func TestAConnectionIsClosedIfNothingListens(t *testing.T) {
	t.Parallel()
	client := must(net.Dial("tcp", run(t, command(t, "cat"), ports).Addr))
	defer client.Close()
	expectRest(t, client, "")
}

func TestMountsAreSeenOnlyInside(t *testing.T) {
	t.Parallel()
	from, dir := t.TempDir(), t.TempDir()
	file := write(t, from+"/file", "file ")
	write(t, from+"/live/token", "old ")
	write(t, from+"/outer/own", "own ")
	write(t, dir+"/run/sibling", "sibling ")
	write(t, dir+"/run/replaced", "original ")
	write(t, dir+"/run/was-file", "")
	if err := errors.Join(os.Symlink(dir+"/run", dir+"/link"), os.Symlink("sibling", dir+"/run/alias")); err != nil {
		t.Fatal(err)
	}
	cmd := command(t, "sh", "-c", `read go; cat /settle-test.yaml run/secrets/account/token run/sibling run/alias \
		run/replaced run/was-file/token run/outer/own run/outer/inner/file; ls -A run/secrets`)
	cmd.Dir = dir
	r := run(t, cmd, Options{Mounts: map[string]string{
		"/settle-test.yaml":            file,
		dir + "/link/secrets/account":  from + "/live",
		dir + "/run/replaced":          file,
		dir + "/run/was-file":          from + "/live",
		dir + "/run/outer":             from + "/outer",
		dir + "/link/outer/inner/file": file,
	}})
	if err := os.Rename(write(t, from+"/next", "new "), from+"/live/token"); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"/settle-test.yaml", dir + "/run/secrets", dir + "/run/outer", from + "/outer/inner"} {
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s exists outside the sandbox", path)
		}
	}
	r.stdin.Close()
	expectRest(t, r.output, "file new sibling sibling file new own file account\n")
}

func TestTheCommandInheritsNothingOfTheHelper(t *testing.T) {
	t.Parallel()
	script := `id -u; echo "$` + helperVariable + `"; grep -E '^Cap(Inh|Prm|Amb)' /proc/$$/status | cut -f2 | uniq
		for fd in /proc/$$/fd/*; do if test -S $fd; then echo $fd; fi; done`
	expectRest(t, run(t, command(t, "sh", "-c", script), ports).output, fmt.Sprintf("%d\n\n0000000000000000\n", os.Geteuid()))
}

func TestTheHelperExitsAsTheCommandDid(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		script, output string
		code           int
	}{
		{"true", "", 0},
		{"exit 7", "", 7},
		{"kill -KILL $$", "sh ended with signal: killed\n", 137},
		{"trap 'exit 3' TERM; kill -TERM 0", "", 3},
	} {
		cmd := command(t, "sh", "-c", tc.script)
		expectRest(t, run(t, cmd, ports).output, tc.output)
		if err := cmd.Wait(); cmd.ProcessState.ExitCode() != tc.code {
			t.Errorf("%s: got %v, want exit code %d", tc.script, err, tc.code)
		}
	}
}

func TestKillingTheGroupEndsEverything(t *testing.T) {
	t.Parallel()
	cmd := command(t, "sh", "-c", "exec 3<&0; cat <&3 & echo started; wait")
	r := run(t, cmd, ports)
	r.await(t, "started")
	if err := cmd.Cancel(); err != nil {
		t.Fatal(err)
	}
	// The output ends only when every process that holds the pipe has exited.
	expectRest(t, r.output, "")
}

func TestStartSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	for _, tc := range []struct {
		program string
		mounts  map[string]string
		want    string
	}{
		{"no-such-program", nil, `"no-such-program": executable file not found`},
		{"./no-such-program", nil, "./no-such-program: no such file"},
		{"true", map[string]string{"/config": "no-such-file"}, "no-such-file: no such file"},
		{"true", map[string]string{"config": "."}, "must be an absolute path"},
	} {
		if _, err := Start(command(t, tc.program), Options{Mounts: tc.mounts}); !strings.Contains(fmt.Sprint(err), tc.want) {
			t.Errorf("got %v, want %s", err, tc.want)
		}
	}
}

package render

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	v1 "github.com/settle-k8s/settle/api/databases/v1"
	"github.com/settle-k8s/settle/internal/needs"
	"github.com/settle-k8s/settle/internal/redistest"
)

// volume runs one Redis after another over the same data, each from the files and the command that a pod gets.
type volume struct {
	*testing.T
	program, root string
	client        *redis.Client
	server        *exec.Cmd
}

func (v *volume) start(config ...string) {
	v.Helper()
	// By default Redis holds a write back while a sync is running, and a kill would lose it.
	config = append(config, "appendfsync always")
	addr, rf := redistest.FreeAddr(v.T), &v1.RedisFailover{}
	rf.Spec.Redis.Port, rf.Spec.Redis.CustomConfig, rf.Spec.Redis.Command = int32(addr.Port), config, []string{v.program, "/redis/redis.conf", "--bind", "127.0.0.1"}
	g, err := New(rf, Running{})
	must(v.T, err)
	pod, files := g.StatefulSet(1, Passwords{}, nil).Spec.Template, g.redisConfigMap().Data
	files["pod.conf"], files["auth.conf"], files["login"] = pod.Annotations[podConfigAnnotation], "", "PING\n"
	relocate := strings.NewReplacer("/redis/", v.root+"/redis/", "/redis-start/", v.root+"/redis/", "/data/", v.root+"/data/", "dir /data", "dir "+v.root+"/data")
	for name, text := range files {
		must(v.T, os.WriteFile(filepath.Join(v.root, "redis", name), []byte(relocate.Replace(text)), 0o600))
	}
	command := pod.Spec.Containers[0].Command
	for i := range command {
		if command[i] != v.program {
			command[i] = relocate.Replace(command[i])
		}
	}
	v.server = exec.CommandContext(v.Context(), command[0], command[1:]...)
	v.server.Env = append(os.Environ(), fmt.Sprint("REDIS_PORT=", addr.Port), addressVariable+"=127.0.0.1")
	redistest.Start(v.T, v.server, addr.String())
	v.client = redis.NewClient(&redis.Options{Addr: addr.String(), Protocol: 2})
	redistest.Await(v.T, "the data to be loaded", func() bool { return v.client.DBSize(v.Context()).Err() == nil })
	v.do("SLAVEOF", "NO", "ONE")
}

func (v *volume) do(args ...any) {
	v.Helper()
	must(v.T, v.client.Do(v.Context(), args...).Err())
}

// tick makes every file a minute older, since the shell may compare whole seconds.
func (v *volume) tick() {
	must(v.T, filepath.Walk(filepath.Join(v.root, "data"), func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		return os.Chtimes(path, time.Time{}, info.ModTime().Add(-time.Minute))
	}))
}

// probe runs the readiness probe.
func (v *volume) probe() {
	v.Helper()
	v.tick()
	cmd := exec.Command("sh", filepath.Join(v.root, "redis", "ready.sh"))
	cmd.Env = v.server.Env
	must(v.T, cmd.Run())
	v.tick()
}

func (v *volume) turnOnAOF() {
	v.do("CONFIG", "SET", "appendonly", "yes")
	redistest.Await(v.T, "the append-only file", func() bool {
		return strings.Contains(v.client.Info(v.Context(), "persistence").Val(), "aof_rewrite_in_progress:0\r\naof_rewrite_scheduled:0")
	})
}

// restart kills the server, starts another, and checks that this has the value.
func (v *volume) restart(want string, config ...string) {
	v.Helper()
	_, _, _ = v.client.Close(), v.server.Process.Kill(), v.server.Wait()
	v.start(config...)
	if got := v.client.Get(v.Context(), "key").Val(); got != want {
		v.Errorf("with %q, Redis starts with %q and not %q", config, got, want)
	}
}

func TestRedisStartsWithItsNewestDataWhateverAppendOnlySays(t *testing.T) {
	const yes = "appendonly yes"
	for name, scenario := range map[string]func(*volume){
		"it is added over a snapshot": func(v *volume) {
			v.start()
			v.do("SET", "key", "saved")
			v.do("SAVE")
			v.restart("saved", yes)
			v.turnOnAOF()
			v.do("SET", "key", "appended")
			v.restart("appended", yes)
		},
		"it is added over a snapshot with an odd name": func(v *volume) {
			const name = `dbfilename "a $(b) *.rdb"`
			v.start(name)
			v.do("SET", "key", "saved")
			v.do("SAVE")
			v.restart("saved", name, yes)
		},
		"it is removed with no snapshot, or an older one": func(v *volume) {
			v.start(yes)
			v.do("SET", "key", "first")
			v.restart("first")
			v.do("SAVE")
			v.tick()
			v.do("SET", "key", "second")
			v.restart("second")
		},
		"it is turned off and added again": func(v *volume) {
			v.start(yes)
			v.do("SET", "key", "stale")
			v.do("CONFIG", "SET", "appendonly", "no")
			v.probe()
			v.do("SET", "key", "saved")
			v.do("SAVE")
			v.restart("saved", yes)
			v.turnOnAOF()
			v.probe()
			v.do("SET", "key", "appended")
			v.restart("appended", yes)
		},
		"it stays on, and a snapshot that was begun earlier ends later": func(v *volume) {
			v.start(yes)
			v.do("SAVE")
			v.do("SET", "key", "appended")
			v.probe()
			must(v.T, os.Chtimes(filepath.Join(v.root, "data", "dump.rdb"), time.Time{}, time.Now()))
			v.restart("appended", yes)
		},
	} {
		t.Run(name, func(t *testing.T) {
			redistest.OnEachVersion(t, func(t *testing.T, program string) {
				needs.Program(t, "redis-cli")
				root, err := os.MkdirTemp("", "volume") // The test's own folder has characters that the scripts do not expect.
				must(t, err)
				t.Cleanup(func() { _ = os.RemoveAll(root) })
				must(t, os.Mkdir(filepath.Join(root, "redis"), 0o700))
				must(t, os.Mkdir(filepath.Join(root, "data"), 0o700))
				scenario(&volume{T: t, program: program, root: root})
			})
		})
	}
}

package controlplane

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"

	"github.com/settle-k8s/settle/internal/apply"
)

// TestMain doubles as a parent process for a test to kill.
func TestMain(m *testing.M) {
	if os.Getenv("BE_THE_PARENT") == "" {
		os.Exit(m.Run())
	}
	c, err := Start(context.Background(), Options{NoWorkloads: true})
	if err != nil {
		panic(err)
	}
	fmt.Println(c.Dir)
	_, _ = io.Copy(io.Discard, os.Stdin)
	_ = c.Stop()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, o Options) (*Cluster, kubernetes.Interface) {
	t.Helper()
	c, err := Start(t.Context(), o)
	must(t, err)
	t.Cleanup(func() { _ = c.Stop() })
	return c, kubernetes.NewForConfigOrDie(c.Config)
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	if wait.PollUntilContextTimeout(t.Context(), 20*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) { return done(), nil }) != nil {
		t.Fatal("timed out waiting until", what)
	}
}

func TestACluster(t *testing.T) {
	t.Parallel()
	c, client := start(t, Options{NoWorkloads: true})
	ctx := t.Context()

	t.Run("reports its true version", func(t *testing.T) {
		version, err := client.Discovery().ServerVersion()
		must(t, err)
		if !strings.HasPrefix(version.GitVersion, "v1."+version.Minor+".") {
			t.Errorf("got %+v", version)
		}
	})
	t.Run("authenticates and authorises", func(t *testing.T) {
		account, err := c.ServiceAccountConfig(ctx, "new", "nobody")
		must(t, err)
		for config, refused := range map[*rest.Config]func(error) bool{rest.AnonymousClientConfig(c.Config): apierrors.IsUnauthorized, account: apierrors.IsForbidden} {
			if _, err := kubernetes.NewForConfigOrDie(config).CoreV1().Secrets("").List(ctx, metav1.ListOptions{}); !refused(err) {
				t.Errorf("got %v", err)
			}
		}
	})
	t.Run("keeps its files from other users", func(t *testing.T) {
		must(t, filepath.Walk(c.Dir, func(path string, info fs.FileInfo, err error) error {
			if err == nil && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has mode %v", path, info.Mode())
			}
			if err == nil && info.Name() == "etcd" {
				return fs.SkipDir
			}
			return err
		}))
	})
	t.Run("listens on one loopback port", func(t *testing.T) {
		table, err := os.ReadFile("/proc/net/tcp")
		if err != nil {
			t.Skip("no /proc here")
		}
		table6, _ := os.ReadFile("/proc/net/tcp6")
		fds, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", c.Pid()))
		sockets := map[string]bool{}
		for _, fd := range fds {
			target, _ := os.Readlink(fd)
			sockets[target] = true
		}
		listening := map[string]bool{}
		for line := range strings.Lines(string(table) + string(table6)) {
			if f := strings.Fields(line); f[3] == "0A" && sockets["socket:["+f[9]+"]"] {
				listening[f[1]] = true
			}
		}
		if len(listening) == 0 {
			t.Error("found no listening socket")
		}
		for address := range listening {
			if len(listening) > 1 || !strings.HasPrefix(address, "0100007F:") {
				t.Errorf("it listens on %v", listening)
			}
		}
	})
	t.Run("collects garbage of a new kind", func(t *testing.T) {
		must(t, apply.InstallCRDs(ctx, c.Config, crd("things", "Thing")))
		things := dynamic.NewForConfigOrDie(c.Config).Resource(schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "things"}).Namespace("default")
		owner, err := things.Apply(ctx, "a", &unstructured.Unstructured{Object: map[string]any{
			"apiVersion": "example.com/v1", "kind": "Thing", "metadata": map[string]any{"name": "a"},
		}}, metav1.ApplyOptions{FieldManager: "test"})
		must(t, err)
		configMaps := client.CoreV1().ConfigMaps("default")
		_, err = configMaps.Create(ctx, &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
			Name: "child", OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())},
		}}, metav1.CreateOptions{})
		must(t, err)
		// In the foreground only a collector that watches the kind can finish the deletion.
		must(t, things.Delete(ctx, "a", metav1.DeleteOptions{PropagationPolicy: new(metav1.DeletePropagationForeground)}))
		deleted := time.Now()
		eventually(t, "both are gone", func() bool {
			_, childErr := configMaps.Get(ctx, "child", metav1.GetOptions{})
			_, ownerErr := things.Get(ctx, "a", metav1.GetOptions{})
			return apierrors.IsNotFound(childErr) && apierrors.IsNotFound(ownerErr)
		})
		t.Log("collected after", time.Since(deleted))
	})
	t.Run("names a clash of CRDs", func(t *testing.T) {
		must(t, apply.InstallCRDs(ctx, c.Config, crd("firsts", "Same")))
		if err := apply.InstallCRDs(ctx, c.Config, crd("seconds", "Same")); err == nil || !strings.Contains(err.Error(), "clash") {
			t.Errorf("got %v", err)
		}
	})

	must(t, errors.Join(c.Stop(), c.Stop()))
	if _, err := os.Stat(c.Dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the temporary folder is left: %v", err)
	}
}

func crd(plural, kind string) *apiextensionsv1.CustomResourceDefinition {
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: plural + ".example.com"},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: "example.com", Scope: apiextensionsv1.NamespaceScoped, Names: apiextensionsv1.CustomResourceDefinitionNames{Plural: plural, Kind: kind},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: "v1", Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"}},
			}},
		},
	}
}

func TestAStateFolderHasOneUserAndSurvivesAKill(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "a folder, with a path that is too long for a socket")
	first, client := start(t, Options{Dir: dir})
	_, err := client.CoreV1().ConfigMaps("default").Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "kept"}}, metav1.CreateOptions{})
	must(t, err)
	if _, err := Start(t.Context(), Options{Dir: dir}); err == nil || !strings.Contains(err.Error(), "in use by another cluster") {
		t.Fatalf("a second user got %v", err)
	}

	must(t, syscall.Kill(first.Pid(), syscall.SIGKILL))
	<-first.Done()
	if first.Stop() == nil {
		t.Error("Stop does not report the death")
	}
	second, _ := start(t, Options{Dir: dir, Nodes: 1})
	old := rest.CopyConfig(first.Config)
	old.Host = second.Config.Host // the same, unless another process took the port meanwhile
	client = kubernetes.NewForConfigOrDie(old)
	_, err = client.CoreV1().ConfigMaps("default").Get(t.Context(), "kept", metav1.GetOptions{})
	must(t, err)
	if nodes, err := client.CoreV1().Nodes().List(t.Context(), metav1.ListOptions{}); err != nil || len(nodes.Items) != 1 {
		t.Errorf("got %d nodes and %v, want one", len(nodes.Items), err)
	}
}

func TestTheClusterEndsWithAKilledParent(t *testing.T) {
	t.Parallel()
	parent := exec.Command(os.Args[0])
	parent.Env, parent.Stderr = append(os.Environ(), "BE_THE_PARENT=1"), os.Stderr
	stdin, err := parent.StdinPipe()
	must(t, err)
	defer stdin.Close()
	stdout, err := parent.StdoutPipe()
	must(t, errors.Join(err, parent.Start()))
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, errors.Join(err, parent.Process.Kill()))
	_ = parent.Wait()

	// Removing its folder is the last thing that the process does.
	dir := strings.TrimSpace(line)
	eventually(t, "the cluster has cleaned up", func() bool {
		_, err := os.Stat(dir)
		return dir != "" && errors.Is(err, fs.ErrNotExist)
	})
}

func TestFindNamesAWrongSetting(t *testing.T) {
	t.Setenv("SETTLE_CLUSTER", filepath.Join(t.TempDir(), "absent"))
	if _, err := Find(t.Context(), io.Discard); err == nil || !strings.Contains(err.Error(), "SETTLE_CLUSTER names no program") {
		t.Errorf("got %v", err)
	}
}

func TestTheBinaryIsBuiltOnceIntoTheCache(t *testing.T) {
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	must(t, err)
	t.Setenv("GOCACHE", strings.TrimSpace(string(goCache)))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	dir := t.TempDir()
	must(t, errors.Join(
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module "+binaryName+"\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "main.go"), []byte("package main\nfunc main() {}\n"), 0o600),
	))
	src := source{id: "test-" + filepath.Base(filepath.Dir(dir)), dir: dir, target: "."}

	outputs := make(chan string)
	for range 3 {
		go func() {
			var progress strings.Builder
			path, err := src.build(t.Context(), &progress)
			if err := errors.Join(err, exec.Command(path).Run()); err != nil {
				t.Error(err)
			} else {
				t.Cleanup(func() { _ = os.RemoveAll(filepath.Dir(path)) }) // macOS ignores XDG_CACHE_HOME
			}
			outputs <- progress.String()
		}()
	}
	if said := <-outputs + <-outputs + <-outputs; strings.Count(said, "Building") != 1 {
		t.Errorf("three callers were told:\n%s", said)
	}
}

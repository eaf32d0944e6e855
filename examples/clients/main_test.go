package main

import (
	"bufio"
	"context"
	"io"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/controller/myapp"
	"github.com/settle-k8s/settle/internal/operator"
	"github.com/settle-k8s/settle/settletest"
)

var cluster = settletest.New(settletest.Options{CRDs: config.CRDs("myapp"), Scheme: operator.NewScheme()})

func TestMain(m *testing.M) { cluster.Main(m) }

func TestEachExampleSeesTheApp(t *testing.T) {
	env := cluster.Namespace(t)
	namespace := env.Namespace + "-not-there-yet"
	env.Run(func(mgr manager.Manager) error { return myapp.Setup(mgr, myapp.Options{Namespace: namespace}) },
		settletest.WithManager(func(o *manager.Options) { o.Cache.DefaultNamespaces = map[string]cache.Config{namespace: {}} }))
	expect := func(text string, times int, args ...string) {
		t.Helper()
		var out strings.Builder
		if err := run(t.Context(), &out, env.Kubeconfig, namespace, args...); err != nil || strings.Count(out.String(), text) != times {
			t.Fatalf("%v: want %q %d times, got %v\n%s", args, text, times, err, &out)
		}
	}
	expect(" is Running on ", 3, "scale", "web", "3")
	expect(" is Running on ", 1, "scale", "web", "1")
	expect("MyApp web Ready=True", 1, "list", "myapps")

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	lines, out := io.Pipe()
	defer lines.Close()
	go func() { out.CloseWithError(run(ctx, out, env.Kubeconfig, namespace, "watch")) }()
	if line, err := bufio.NewReader(lines).ReadString('\n'); line != "web has 1 ready pods\n" {
		t.Errorf("watch printed %q: %v", line, err)
	}
}

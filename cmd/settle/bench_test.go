package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/controlplane"
)

// samples reports the median of each measure.
type samples map[string][]float64

func (s samples) add(unit string, value float64) { s[unit] = append(s[unit], value) }

func (s samples) report(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	for unit, values := range s {
		slices.Sort(values)
		b.ReportMetric(values[len(values)/2], unit)
	}
}

func seconds(run func()) float64 {
	start := time.Now()
	run()
	return time.Since(start).Seconds()
}

// BenchmarkDevStart times `settle dev` until its CRDs are served and its operator has synced, and the
// cluster alone. If KUBEBUILDER_ASSETS names a folder with etcd and kube-apiserver, the peer is
// envtest with the same CRDs.
func BenchmarkDevStart(b *testing.B) {
	ctrllog.SetLogger(logr.Discard())
	s, results := shell{TB: b}, samples{}
	for b.Loop() {
		var p *process
		dev := seconds(func() { p = s.start("settle dev"); s.must(p.shows("Cluster is up")) })
		p.interrupt()
		results.add("dev-s", dev)

		var cluster *controlplane.Cluster
		var err error
		alone := seconds(func() { cluster, err = controlplane.Start(b.Context(), controlplane.Options{}) })
		s.must(err)
		s.must(cluster.Stop())
		results.add("cluster-s", alone)

		if os.Getenv("KUBEBUILDER_ASSETS") != "" {
			peer := &envtest.Environment{CRDs: config.CRDs(), UseExistingCluster: new(false)}
			bare := seconds(func() { _, err = peer.Start() })
			s.must(err)
			s.must(peer.Stop())
			results.add("envtest-s", bare)
			results.add("dev/envtest", dev/bare)
		}
	}
	results.report(b)
}

// BenchmarkDevAtRest measures both processes of `settle dev` with the shop, over ten idle seconds.
func BenchmarkDevAtRest(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("it reads /proc")
	}
	s, results := shell{TB: b}, samples{}
	for b.Loop() {
		p := s.start("settle dev -f ../../examples/shop")
		s.must(p.shows("objects are ready"))
		pids := []string{strconv.Itoa(p.cmd.Process.Pid)}
		lists, _ := filepath.Glob("/proc/" + pids[0] + "/task/*/children")
		for _, list := range lists {
			children, _ := os.ReadFile(list)
			pids = append(pids, strings.Fields(string(children))...)
		}
		sum := func(file, pattern string) (total float64) {
			for _, pid := range pids {
				content, err := os.ReadFile("/proc/" + pid + "/" + file)
				s.must(err)
				for _, number := range regexp.MustCompile(pattern).FindStringSubmatch(string(content))[1:] {
					n, _ := strconv.ParseFloat(number, 64)
					total += n
				}
			}
			return total
		}
		const ticks, window = `\) (?:\S+ ){11}(\d+) (\d+)`, 10 * time.Second // user and system time, in hundredths of a second
		time.Sleep(window)                                                   // start-up trails off
		before := sum("stat", ticks)
		time.Sleep(window)
		results.add("%core", (sum("stat", ticks)-before)/window.Seconds())
		results.add("peak-MiB", sum("status", `VmHWM:\s+(\d+)`)/1024)
		results.add("processes", float64(len(pids)))
		p.interrupt()
	}
	results.report(b)
}

// BenchmarkCheck checks 5,000 and then 50,000 objects with conditions. If CHECK_CONDITIONS names the
// binary of guettli/check-conditions, that is the peer.
func BenchmarkCheck(b *testing.B) {
	cluster, err := controlplane.Start(b.Context(), controlplane.Options{NoWorkloads: true})
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = cluster.Stop() }()
	s := shell{TB: b, kubeconfig: cluster.Kubeconfig, namespace: "default"}
	s.apply(crd("Thing", storedV1, ""))
	s.eventually("kubectl get things", 0)
	things := dynamic.NewForConfigOrDie(cluster.Config).Resource(schema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "things"}).Namespace("default")

	made := 0
	for _, size := range []int{5_000, 50_000} {
		var group errgroup.Group
		group.SetLimit(16)
		for ; made < size; made++ {
			thing := newThing(made)
			group.Go(func() error { _, err := things.Create(b.Context(), thing, metav1.CreateOptions{}); return err })
		}
		s.must(group.Wait())

		b.Run(strconv.Itoa(size), func(b *testing.B) {
			s, results := shell{TB: b, kubeconfig: cluster.Kubeconfig}, samples{}
			measure := func(name, line string) float64 {
				var p *process
				took := seconds(func() { p = s.start(line); <-p.done })
				s.must(p.shows(`thing-0\b`))
				peak := float64(p.cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
				if runtime.GOOS == "darwin" { // which counts bytes
					peak /= 1024
				}
				results.add(name+"-s", took)
				results.add(name+"-MiB", peak)
				return took
			}
			for b.Loop() {
				ours := measure("settle", "settle check")
				if peer := os.Getenv("CHECK_CONDITIONS"); peer != "" {
					results.add("settle/peer", ours/measure("peer", peer+" all"))
				}
			}
			results.report(b)
		})
	}
}

// newThing returns an object of about a kilobyte. One in a thousand is broken.
func newThing(n int) *unstructured.Unstructured {
	status := "True"
	if n%1000 == 0 {
		status = "False"
	}
	condition := func(conditionType string) any {
		return map[string]any{"type": conditionType, "status": status, "reason": "Reconciled", "message": "up to date", "lastTransitionTime": "2026-01-01T00:00:00Z"}
	}
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/v1", "kind": "Thing",
		"metadata": map[string]any{"name": fmt.Sprint("thing-", n), "labels": map[string]any{"app": "thing"}},
		"spec":     map[string]any{"image": "example.com/thing:1", "replicas": int64(2), "settings": strings.Repeat("x", 200)},
		"status":   map[string]any{"observedGeneration": int64(1), "conditions": []any{condition("Ready"), condition("Synced")}},
	}}
}

package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/apply"
	"github.com/settle-k8s/settle/internal/controlplane"
	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/operator"
)

const namespace = "bench"

// rig is a new cluster. Each run gets one, so that no side inherits another's etcd history or addresses.
type rig struct {
	ctx        context.Context
	plane      *controlplane.Cluster
	client     client.WithWatch // the harness's, with full rights
	account    *rest.Config     // every side's: a service account, which priority and fairness applies to
	kubeconfig string           // the same, as a file
}

func newRig(ctx context.Context, workloads, ourCRDs bool) *rig {
	r := &rig{ctx: ctx, plane: get(controlplane.Start(ctx, controlplane.Options{NoWorkloads: !workloads}))}
	if ourCRDs {
		must(apply.InstallCRDs(ctx, r.plane.Config, config.CRDs("myapp", "podset")...))
	}
	r.client = get(client.NewWithWatch(r.plane.Config, client.Options{Scheme: operator.NewScheme(), FieldOwner: "bench"}))
	r.account = get(r.plane.ServiceAccountConfig(ctx, "settle-system", "side"))
	r.account.QPS = -1
	must(r.client.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}))
	must(r.client.Create(ctx, &rbacv1.ClusterRoleBinding{
		ObjectMeta: metav1.ObjectMeta{Name: "side"},
		RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "cluster-admin"},
		Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: "settle-system", Name: "side"}},
	}))
	r.until(func() bool {
		return r.client.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "default"}, &corev1.ServiceAccount{}) == nil
	})

	file := get(clientcmd.LoadFromFile(r.plane.Kubeconfig))
	for _, user := range file.AuthInfos {
		user.ClientCertificate, user.ClientCertificateData, user.ClientKey, user.ClientKeyData, user.Token = "", nil, "", nil, r.account.BearerToken
	}
	r.kubeconfig = filepath.Join(r.plane.Dir, "side.kubeconfig")
	must(clientcmd.WriteToFile(*file, r.kubeconfig))
	return r
}

func (r *rig) stop() { must(r.plane.Stop()) }

func (r *rig) until(done func() bool) {
	must(wait.PollUntilContextTimeout(r.ctx, 20*time.Millisecond, 30*time.Minute, true, func(context.Context) (bool, error) { return done(), nil }))
}

func (r *rig) applyFiles(path string) error {
	for _, o := range get(manifest.Reader{}.Read(path)) {
		if err := r.client.Apply(r.ctx, client.ApplyConfigurationFromUnstructured(o.Desired())); err != nil {
			return err
		}
	}
	return nil
}

// each calls do for 0 to n-1, as many at once as a controller would.
func each(n int, do func(i int) error) {
	var group errgroup.Group
	group.SetLimit(workers)
	for i := range n {
		group.Go(func() error { return do(i) })
	}
	must(group.Wait())
}

// count asks for one object, and is told how many more there are.
func (r *rig) count(kind schema.GroupVersionKind) int {
	var list metav1.PartialObjectMetadataList
	list.SetGroupVersionKind(kind)
	must(r.client.List(r.ctx, &list, client.InNamespace(namespace), client.Limit(1)))
	return len(list.Items) + int(ptr.Deref(list.RemainingItemCount, 0))
}

// requests are counted by the API server, for apps, their children and events. They include those of Kubernetes' own controllers.
type requests struct{ childWrites, statusWrites, events, gets, conflicts float64 }

var requestSeries = regexp.MustCompile(`(?m)^apiserver_request_total\{code="(\d+)".*,resource="(myapps|deployments|services|serviceaccounts|poddisruptionbudgets|controllerrevisions|events)",.*subresource="(\w*)",verb="(\w+)".*\} (\S+)$`)

func (r *rig) requests(since requests) requests {
	total := requests{-since.childWrites, -since.statusWrites, -since.events, -since.gets, -since.conflicts}
	for _, m := range requestSeries.FindAllStringSubmatch(scrape(r.plane.Config), -1) {
		code, resource, subresource, verb, n := m[1], m[2], m[3], m[4], get(strconv.ParseFloat(m[5], 64))
		switch {
		case verb == "LIST" || verb == "WATCH":
		case verb == "GET":
			total.gets += n
		case resource == "events":
			total.events += n
		case resource == "myapps" && subresource == "status":
			total.statusWrites += n
		case resource != "myapps" && subresource == "":
			total.childWrites += n
		}
		if code == "409" {
			total.conflicts += n
		}
	}
	return total
}

// planeUse returns the CPU time of the control plane, which is one process with etcd, and all the memory that it has allocated.
// Unlike the time, the allocations do not depend on how fast the machine is at the moment.
func (r *rig) planeUse() (cpuSeconds, allocatedBytes float64) {
	text := scrape(r.plane.Config)
	return metricValue(text, "process_cpu_seconds_total"), metricValue(text, "go_memstats_alloc_bytes_total")
}

// metricValue finds a metric that has no labels in the text of a scrape.
func metricValue(text, name string) float64 {
	return get(strconv.ParseFloat(regexp.MustCompile(`(?m)^` + name + ` (\S+)$`).FindStringSubmatch(text)[1], 64))
}

func scrape(from *rest.Config) string {
	response := get(get(rest.HTTPClientFor(from)).Get(strings.TrimSuffix(from.Host, "/") + "/metrics"))
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		must(fmt.Errorf("scraping %s: %s", from.Host, response.Status))
	}
	return string(get(io.ReadAll(response.Body)))
}

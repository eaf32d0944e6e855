// Package check finds the objects that need attention, in a cluster or in saved files.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/util/workqueue"

	"github.com/settle-k8s/settle/internal/health"
	"github.com/settle-k8s/settle/internal/kube"
	"github.com/settle-k8s/settle/internal/manifest"
)

// workers is how many requests are in flight at once.
const workers = 8

// Finding is an object that needs attention.
type Finding struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace"`
	Name       string `json:"name"`
	health.Verdict
}

// Report is the result of one check.
type Report struct {
	Findings []Finding
	// Warnings says what could not be checked.
	Warnings []string
	// Partial is set if some objects could not be read, for another reason than a lack of rights.
	Partial bool
}

// Scope says which objects to check. The zero value is all of them.
type Scope struct {
	// Namespaces and Exclude are globs. With Namespaces, the only cluster-scoped objects that are
	// checked are those namespaces themselves.
	Namespaces, Exclude []string
	Selector            labels.Selector
}

// Validate reports a glob that is malformed.
func (s Scope) Validate() error {
	for _, glob := range slices.Concat(s.Namespaces, s.Exclude) {
		if _, err := path.Match(glob, ""); err != nil {
			return fmt.Errorf("the namespace pattern %q is malformed: use *, ? and [a-z]", glob)
		}
	}
	return nil
}

func (s Scope) covers(u *unstructured.Unstructured) bool {
	namespace := u.GetNamespace()
	if u.GetKind() == "Namespace" {
		namespace = u.GetName()
	}
	if namespace == "" {
		return len(s.Namespaces) == 0
	}
	matches := func(glob string) bool { ok, _ := path.Match(glob, namespace); return ok }
	return (len(s.Namespaces) == 0 || slices.ContainsFunc(s.Namespaces, matches)) && !slices.ContainsFunc(s.Exclude, matches)
}

// literal returns the namespaces if none is a pattern. Listing only those needs no cluster-wide rights.
func (s Scope) literal() []string {
	if strings.ContainsAny(strings.Join(s.Namespaces, ""), `*?[\`) {
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(s.Namespaces)))
}

// Files checks saved objects.
func Files(objects []manifest.Object, judge health.Judge, scope Scope) Report {
	late := map[string]bool{}
	for _, o := range objects {
		if o.GetKind() == "StorageClass" {
			late[o.GetName()] = o.Object["volumeBindingMode"] == "WaitForFirstConsumer"
		}
	}
	judge.BindsLate = func(class string) bool { return late[class] }

	var report Report
	replaced := replacedOwners(objects)
	for _, o := range objects {
		if !scope.covers(o.Unstructured) || scope.Selector != nil && !scope.Selector.Matches(labels.Set(o.GetLabels())) {
			continue
		}
		verdict := assess(judge, o.Unstructured)
		if !verdict.State.NeedsAttention() {
			verdict = replaced(o.Unstructured)
		}
		if verdict.State.NeedsAttention() {
			report.Findings = append(report.Findings, findingOf(o.Unstructured, verdict))
		}
	}
	return report.sorted()
}

// Cluster checks every kind that can be listed. It fails if a list is cut short, or if nothing
// that could need attention may be listed, in the cluster or in one of the namespaces that are named.
func Cluster(ctx context.Context, client *kube.Client, judge health.Judge, scope Scope) (Report, error) {
	var (
		mu                sync.Mutex
		report            Report
		forbidden         []string
		seen              = map[string]bool{} // the namespaces in which a kind that can need attention was listed
		lastErr, cutShort error
		owners            = newOwners()
	)
	all := queries(client.Kinds, scope)
	workqueue.ParallelizeUntil(ctx, workers, len(all), func(i int) {
		q := all[i]
		expectStatus := client.OperatorReports(ctx, q.Kind)
		err := client.Each(ctx, q, func(u *unstructured.Unstructured) {
			if !scope.covers(u) {
				return
			}
			verdict := assess(judge, u)
			if verdict.State == health.Ready && expectStatus && !health.HasStatus(u) {
				verdict = health.NoStatus
			}
			mu.Lock()
			defer mu.Unlock()
			owners.record(u, !verdict.State.NeedsAttention())
			if verdict.State.NeedsAttention() {
				report.Findings = append(report.Findings, findingOf(u, verdict))
			}
		})
		mu.Lock()
		defer mu.Unlock()
		switch name := q.Kind.GroupVersionResource().GroupResource().String(); {
		case err == nil:
			// A cluster lets everyone list a few kinds, such as ClusterTrustBundles. Those alone do not count as a check.
			if q.Kind.Namespaced || q.Kind.HasStatus && len(scope.Namespaces) == 0 {
				seen[q.Namespace] = true
			}
		case errors.Is(err, kube.ErrCutShort), apierrors.IsUnauthorized(err):
			cutShort = fmt.Errorf("cannot list %s: %w", name, err)
		case apierrors.IsNotFound(err): // Its CRD has just been deleted, and its objects with it.
		case apierrors.IsForbidden(err):
			forbidden, lastErr = append(forbidden, name), err
		default:
			report.Partial = true
			report.Warnings, lastErr = append(report.Warnings, fmt.Sprintf("cannot list %s: %v", name, err)), err
		}
	})
	if err := cmp.Or(ctx.Err(), cutShort); err != nil {
		return Report{}, err
	}
	for _, namespace := range scope.literal() {
		if !seen[namespace] {
			return Report{}, errors.Join(fmt.Errorf("no kind could be listed in the namespace %q", namespace), lastErr)
		}
	}
	if len(seen) == 0 {
		return Report{}, errors.Join(errors.New("no kind could be listed; if your rights end at a namespace, name it with -n"), lastErr)
	}
	report.Partial = report.Partial || client.Kinds.HidesObjects()

	report.Findings = append(report.Findings, owners.dangling(ctx, client)...)
	if len(forbidden) > 0 {
		slices.Sort(forbidden)
		report.Warnings = append(report.Warnings, "forbidden to list "+strings.Join(slices.Compact(forbidden), ", "))
	}
	for _, err := range client.Kinds.Unavailable {
		report.Warnings = append(report.Warnings, err.Error())
	}
	for _, name := range scope.literal() {
		if _, err := client.Typed.CoreV1().Namespaces().Get(ctx, name, metav1.GetOptions{}); apierrors.IsNotFound(err) {
			return Report{}, fmt.Errorf("there is no namespace %q", name)
		}
	}
	return report.sorted(), nil
}

func queries(kinds kube.Kinds, scope Scope) []kube.Query {
	var all []kube.Query
	for _, kind := range kinds.Stored() {
		q := kube.Query{Kind: kind, Depth: kube.Status}
		if health.ReadsSpec(kind.GroupKind()) {
			q.Depth = kube.Spec
		}
		if scope.Selector != nil {
			q.Selector = scope.Selector.String()
		}
		switch {
		case kind.Namespaced && len(scope.literal()) > 0:
			for _, q.Namespace = range scope.literal() {
				all = append(all, q)
			}
		case kind.Namespaced, len(scope.Namespaces) == 0, kind.Kind == "Namespace":
			all = append(all, q)
		}
	}
	return all
}

func assess(judge health.Judge, u *unstructured.Unstructured) health.Verdict {
	if health.PastAttempt(u) {
		return health.Verdict{State: health.Ready}
	}
	verdict := judge.Assess(u)
	if verdict.Warns {
		verdict.State = health.Warning
	}
	return verdict
}

func findingOf(u *unstructured.Unstructured, verdict health.Verdict) Finding {
	return Finding{APIVersion: u.GetAPIVersion(), Kind: u.GetKind(), Namespace: u.GetNamespace(), Name: u.GetName(), Verdict: verdict}
}

func (r Report) sorted() Report {
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.kindWord(), b.kindWord()), cmp.Compare(a.Name, b.Name))
	})
	slices.Sort(r.Warnings)
	return r
}

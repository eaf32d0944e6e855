package faults

import (
	"encoding/base64"
	"maps"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/scenario"
)

// Plan returns all faults that the scenario allows, placed by what the reference runs did.
func Plan(ref *oracle.Reference) (faults []Fault) {
	first := ref.Runs[0]
	endsInDeletion := slices.ContainsFunc(first.Seen, func(o oracle.Observation) bool { return o.Phase.Deletes })
	drifted := map[string]bool{}
	for n, seen := range first.Seen {
		add := func(f Fault) { f.Phase = n; faults = append(faults, f) }
		if seen.Phase.Again {
			add(Fault{Class: Rewind, Mode: "previous-applied"})
			add(Fault{Class: Rewind, Mode: "previous"})
			continue
		}
		counts := map[string]int{}
		for _, write := range seen.Writes {
			name := write.Verb + " " + write.Target()
			counts[name]++
			// A write that only some runs make, such as a retry, gets no fault, since it may not come up again.
			if !ref.AlwaysWrites(n, write, counts[name]) {
				continue
			}
			at := func(class, mode string) {
				add(Fault{Class: class, Mode: mode, Verb: write.Verb, Target: write.Target(), Nth: counts[name]})
			}
			at(Crash, "before")
			at(Crash, "after")
			if n == 1 && endsInDeletion {
				at(Crash, "abandon")
			}
			at(LostReply, "")
			at(Errors, "429")
			at(Errors, "500")
			if write.Code == http.StatusOK && !strings.HasPrefix(write.Verb, "delete") {
				at(Errors, "409")
			}
		}
		if n == 0 {
			continue
		}
		add(Fault{Class: Crash, Mode: "down"})
		for _, resource := range first.Cached {
			if slices.ContainsFunc(seen.Events, func(c oracle.Event) bool { return c.Resource == resource }) {
				add(Fault{Class: Stale, Target: resource})
				add(Fault{Class: Missed, Target: resource})
			}
		}
		add(Fault{Class: Rewind, Mode: "applied"})
		if n > 1 {
			add(Fault{Class: Rewind, Mode: "previous"})
			add(Fault{Class: Rewind, Mode: "previous-applied"})
		}
		if seen.Phase.Deletes {
			continue
		}
		add(Fault{Class: Restore})
		for _, o := range seen.State {
			if key := ref.Key(o.ID).String(); first.Created[o.ID] > 0 && !drifted[key] {
				drifted[key] = true
				add(Fault{Class: Drift, Mode: "delete", Target: key})
				if Edit(o.Raw.DeepCopy()) {
					add(Fault{Class: Drift, Mode: "edit", Target: key})
				}
			}
		}
	}
	return faults
}

// Edit changes one value that a controller is expected to repair, and reports whether it found one.
func Edit(obj *unstructured.Unstructured) bool {
	firstString := func(value string, path ...string) bool {
		found, _, _ := unstructured.NestedFieldNoCopy(obj.Object, path...)
		fields, _ := found.(map[string]any)
		for _, key := range slices.Sorted(maps.Keys(fields)) {
			if _, ok := fields[key].(string); ok {
				fields[key] = value
				return true
			}
		}
		return false
	}
	const drifted = "drifted"
	if immutable, _, _ := unstructured.NestedBool(obj.Object, "immutable"); immutable {
		return false
	}
	switch scenario.IDOf(obj).Kind {
	case "configmap":
		return firstString(drifted, "data")
	case "secret":
		return firstString(base64.StdEncoding.EncodeToString([]byte(drifted)), "data")
	case "service":
		return firstString(drifted, "spec", "selector")
	case "deployment.apps", "statefulset.apps", "daemonset.apps", "replicaset.apps":
		// The replicas are left alone, since an autoscaler may own them.
		containers, _, _ := unstructured.NestedFieldNoCopy(obj.Object, "spec", "template", "spec", "containers")
		containers.([]any)[0].(map[string]any)["image"] = drifted
		return true
	}
	return !scheme.Scheme.Recognizes(obj.GroupVersionKind()) && firstString(drifted, "spec")
}

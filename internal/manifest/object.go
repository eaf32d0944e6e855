// Package manifest reads Kubernetes objects from files as people save them, and points at the file
// and line of whatever is wrong. Its errors quote field names but no values, which may be secret.
package manifest

import (
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Object is one object and the place that it was read from.
type Object struct {
	*unstructured.Unstructured
	File string
	Line int

	node     *yaml.Node
	warnings []*Error
}

// Error is a fault at a place in a file. Line is 0 if it concerns the whole file.
type Error struct {
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string { return Object{File: e.File, Line: e.Line}.Place() + ": " + e.Message }

// Place returns the object's file, and its line if it has one.
func (o Object) Place() string {
	if o.Line == 0 {
		return o.File
	}
	return fmt.Sprintf("%s:%d", o.File, o.Line)
}

// Errorf returns an [*Error] about the field at path, or about the whole object if path is empty.
func (o Object) Errorf(path, format string, args ...any) error {
	return o.errorAt(o.LineOf(path), fmt.Sprintf(format, args...))
}

func (o Object) errorAt(line int, message string) *Error {
	return &Error{o.File, line, strings.TrimSpace(o.GetKind()+" "+o.GetName()) + ": " + message}
}

// LineOf returns the line of a field, given as the API server names it: spec.ports[0].name,
// metadata.labels[app.kubernetes.io/name] or metadata.labels.app.kubernetes.io/name. If the file
// lacks the field, it returns the line of the nearest parent.
func (o Object) LineOf(path string) int {
	node, line := o.node, o.Line
	for path = strings.TrimPrefix(path, "."); node != nil && path != ""; path = strings.TrimPrefix(path, ".") {
		var key *yaml.Node
		if key, node, path = descend(resolve(node), path); key != nil {
			line = key.Line
		}
	}
	return line
}

// descend takes the first step of path, and returns nil nodes if there is none.
func descend(node *yaml.Node, path string) (key, value *yaml.Node, rest string) {
	if node.Kind == yaml.SequenceNode {
		index, rest, _ := strings.Cut(strings.TrimPrefix(path, "["), "]")
		if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(node.Content) {
			return node.Content[i], node.Content[i], rest
		}
		return nil, nil, ""
	}
	// Keys may hold dots, so the longest one that fits wins.
	for k, v := range entries(node) {
		after, ok := strings.CutPrefix(path, "["+k.Value+"]")
		if !ok {
			after, ok = strings.CutPrefix(path, k.Value)
		}
		if ok && k.Value != "" && (after == "" || after[0] == '.' || after[0] == '[') && (key == nil || len(after) < len(rest)) {
			key, value, rest = k, v, after
		}
	}
	return key, value, rest
}

// Desired returns a copy without what a cluster wrote into the object, so that the output of
// `kubectl get -o yaml` can be applied to another cluster.
func (o Object) Desired() *unstructured.Unstructured {
	u := o.DeepCopy()
	remove := func(path ...string) { unstructured.RemoveNestedField(u.Object, path...) }
	if u.GetUID() != "" || u.GetResourceVersion() != "" {
		// Owners of those UIDs do not exist elsewhere, and the object would be collected at once.
		remove("metadata", "ownerReferences")
		switch u.GroupVersionKind().GroupKind().String() {
		case "Service":
			if ip, _, _ := unstructured.NestedString(u.Object, "spec", "clusterIP"); ip != "None" {
				remove("spec", "clusterIP")
				remove("spec", "clusterIPs")
			}
		case "Pod":
			remove("spec", "nodeName")
		case "PersistentVolumeClaim":
			if u.GetAnnotations()["pv.kubernetes.io/bound-by-controller"] != "" {
				remove("spec", "volumeName")
			}
			remove("metadata", "annotations", "pv.kubernetes.io/bind-completed")
			remove("metadata", "annotations", "pv.kubernetes.io/bound-by-controller")
		case "Job.batch":
			if manual, _, _ := unstructured.NestedBool(u.Object, "spec", "manualSelector"); !manual {
				remove("spec", "selector")
				for _, label := range []string{"controller-uid", "batch.kubernetes.io/controller-uid"} {
					remove("metadata", "labels", label)
					remove("spec", "template", "metadata", "labels", label)
				}
			}
		}
	}
	remove("status")
	for _, field := range []string{
		"uid", "resourceVersion", "generation", "selfLink", "managedFields",
		"creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds",
	} {
		remove("metadata", field)
	}
	remove("metadata", "annotations", "kubectl.kubernetes.io/last-applied-configuration")
	remove("metadata", "annotations", "deployment.kubernetes.io/revision")
	if len(u.GetAnnotations()) == 0 {
		remove("metadata", "annotations")
	}
	return u
}

package render

import (
	"cmp"
	"slices"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// ClassLabel, on a namespace, names the class of its apps that name none.
const ClassLabel = "settle.dev/class"

// ClassName returns the name of the class that an app or its namespace asks for, or "" for the default.
func ClassName(spec *v1.MyAppSpec, namespaceLabels map[string]string) string {
	return cmp.Or(spec.ClassName, namespaceLabels[ClassLabel])
}

// ClassOf picks the class that className stands for: the one of that name, or
// for "" the oldest default. It is nil if there is none.
func ClassOf(className string, classes []v1.AppClass) *v1.AppClass {
	candidates := slices.DeleteFunc(slices.Clone(classes), func(c v1.AppClass) bool {
		return c.Name != className && (className != "" || !value(c.Spec.Default))
	})
	if len(candidates) == 0 {
		return nil
	}
	return new(slices.MinFunc(candidates, func(a, b v1.AppClass) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Name, b.Name))
	}))
}

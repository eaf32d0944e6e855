package ssa

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

// Creator returns the field manager with which a controller creates the children that it later applies.
// An apply removes no field of that manager, so its fields must become the controller's before an apply drops one.
// The name is a stored format.
func Creator(manager string) string { return manager + "-create" }

// HasCreator reports whether an object's managedFields still have an entry of the controller's [Creator].
func HasCreator(obj metav1.Object, manager string) bool {
	return slices.ContainsFunc(obj.GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Manager == Creator(manager) })
}

// takeCreated gives us what an apply in place of the create would have given us, and removes the creator's entry.
// That entry also holds the server's defaults. They can be told from our fields only if the child's shape is known.
// Otherwise they become ours, so the next apply removes them and the server sets them again.
func (c Child) takeCreated(o owners) owners {
	i := slices.IndexFunc(o.others, func(m managerFields) bool { return m.Manager == Creator(c.Manager) })
	if i < 0 {
		return o
	}
	taken := o.others[i].paths
	if c.Sent.Known() {
		taken = taken.Intersection(c.Sent.paths())
	} else if leaves, err := c.Schema.leavesIn(respell(c.Live.Object, c.Schema.goType), typed.AllowDuplicates); err == nil {
		// This leaves out a struct that was created empty, and that a webhook has filled.
		taken = taken.Intersection(leaves)
	}
	o.ours.paths, o.others = o.ours.paths.Union(taken), slices.Delete(slices.Clone(o.others), i, i+1)
	return o
}

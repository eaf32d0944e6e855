package ssa

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
)

// Child is an object that exists, and that its parent controls or may adopt.
type Child struct {
	// Want is what the controller applies.
	Want *unstructured.Unstructured
	// Live is the object as the API server has it, with its managedFields.
	Live   *unstructured.Unstructured
	Schema Schema
	// Sent is the shape of what the controller has last sent, if that is known.
	Sent Shape
	// Resource is the plural name of the kind, as a quota counts it.
	Resource string

	// Manager is the controller's field manager. Program is the one that this
	// program's writes get by default, and so the one that its earlier code used.
	Manager, Program string
	Parent           types.UID
	// Recreate allows deleting the child when an immutable field must change.
	Recreate bool
}

// DryRun asks the API server whether it would accept a write.
type DryRun interface {
	Create(obj *unstructured.Unstructured) error
	Update(before, after *unstructured.Unstructured) error
}

// Action is what to do with a child.
type Action string

const (
	// Nothing is for a child that matches.
	Nothing Action = "nothing"
	// Apply is to store the plan's ManagedFields, if it has any, and then to apply.
	Apply Action = "apply"
	// Replace is to delete this version of the child. The server accepts its replacement.
	Replace Action = "replace"
	// Refuse is to leave the child as it is, and to report the plan's Refusal.
	Refuse Action = "refuse"
)

// Plan is a decision about one child.
type Plan struct {
	Action        Action
	ManagedFields []metav1.ManagedFieldsEntry
	Refusal       error
	// Immutable names the fields that cannot change, if that is the reason for the refusal.
	Immutable []string
	// MayHaveLeftovers says that the child has lost its managedFields and comes from another
	// spec. Fields of that spec cannot be told from other people's, so they stay.
	MayHaveLeftovers bool
}

// Decide makes the plan for a child. refusal is the server's answer to an apply that has
// just failed, or nil if none was tried. No field is taken from another manager, and no
// child is deleted, before a dry run has shown that the server accepts the result.
// An error means that the server gave no verdict, or that the child has changed meanwhile.
func Decide(c Child, refusal error, server DryRun) (Plan, error) {
	stored, err := readOwners(c.Live, c.Manager)
	if err != nil {
		return Plan{}, err
	}
	wanted, err := c.Schema.pathsIn(c.Want.Object)
	if err != nil {
		wanted = fieldpath.NewSet() // The server will say what is wrong with it.
	}
	own := c.takeCreated(stored)
	o := c.releaseReplicas(c.takeAccount(c.inherit(own, wanted)))
	proven := stored
	if c.Sent.Known() { // Then only the fields that we have sent were taken from the creator, which needs no dry run.
		proven = own
	}
	var merged *unstructured.Unstructured
	if inherits := !o.equal(c.releaseReplicas(proven)); inherits || refusal != nil {
		// There is no preview of an object that does not fit the schema. The apply itself then gives the verdict.
		if before, after, err := c.preview(o); err == nil {
			if merged = after; inherits {
				refusal = server.Update(before, after)
			}
		}
	}

	if merged != nil && len(fieldCauses(refusal)) > 0 && !Outdated(refusal) {
		switch immutable, err := c.immutableFields(merged, refusal, server); {
		case err != nil:
			return Plan{}, err
		case len(immutable) > 0 && c.Recreate:
			return DecideReplacement(c, server)
		case len(immutable) > 0:
			return Plan{Action: Refuse, Refusal: refusal, Immutable: immutable}, nil
		}
		if resolved, ok, err := c.resolveClashes(o, wanted, refusal, server); err != nil {
			return Plan{}, err
		} else if ok {
			o, refusal = resolved, nil
		}
	}
	switch {
	case Invalid(refusal):
		return Plan{Action: Refuse, Refusal: refusal}, nil
	case refusal != nil:
		return Plan{}, refusal
	case o.equal(own) && len(c.Schema.Compare(c.Want.Object, c.Live.Object, nil)) == 0:
		return Plan{Action: Nothing}, nil
	case o.equal(stored):
		return Plan{Action: Apply}, nil
	}
	hash := c.Live.GetAnnotations()[HashAnnotation]
	plan := Plan{Action: Apply, MayHaveLeftovers: own.ours.paths.Empty() && hash != "" && hash != c.Want.GetAnnotations()[HashAnnotation]}
	plan.ManagedFields, err = o.entries()
	return plan, err
}

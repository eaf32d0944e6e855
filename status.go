package settle

import (
	"context"
	"fmt"
	"reflect"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/settle-k8s/settle/internal/engine/ssa"
)

// statusFields reaches into a kind's status by reflection, so that API packages
// need no methods and no import of this one.
type statusFields struct{ status, conditionsField, generationField []int }

func findStatusFields(obj client.Object) (statusFields, error) {
	if status, ok := reflect.TypeOf(obj).Elem().FieldByName("Status"); ok && status.Type.Kind() == reflect.Struct {
		conditions, _ := status.Type.FieldByName("Conditions")
		generation, _ := status.Type.FieldByName("ObservedGeneration")
		if conditions.Type == reflect.TypeFor[[]metav1.Condition]() &&
			(generation.Type == reflect.TypeFor[int64]() || generation.Type == reflect.TypeFor[*int64]()) {
			return statusFields{status.Index, conditions.Index, generation.Index}, nil
		}
	}
	return statusFields{}, fmt.Errorf(`%T needs a Status struct with the fields "Conditions []metav1.Condition" and "ObservedGeneration int64"`, obj)
}

func (f statusFields) of(obj client.Object) reflect.Value {
	return reflect.ValueOf(obj).Elem().FieldByIndex(f.status)
}

func (f statusFields) conditions(obj client.Object) *[]metav1.Condition {
	return f.of(obj).FieldByIndex(f.conditionsField).Addr().Interface().(*[]metav1.Condition)
}

func (f statusFields) observedGeneration(obj client.Object) int64 {
	if v := reflect.Indirect(f.of(obj).FieldByIndex(f.generationField)); v.IsValid() {
		return v.Int()
	}
	return 0
}

func (f statusFields) setObservedGeneration(obj client.Object, generation int64) {
	if v := f.of(obj).FieldByIndex(f.generationField); v.Kind() == reflect.Pointer {
		v.Set(reflect.ValueOf(&generation))
	} else {
		v.SetInt(generation)
	}
}

// writeStatus stores obj's status, with the conditions of the verdict, if that differs from what is stored.
// If the API server refuses that status, the library's conditions are stored alone, so that the object says what is wrong.
func (p *Pass) writeStatus(ctx context.Context, obj client.Object, v verdict) error {
	base := p.stored
	err := p.patchStatus(ctx, base, obj, v, p.extra)
	if ssa.Invalid(err) {
		stall := p.refuse(reasonInvalidStatus, "the API server refuses the status that the controller has set: %s", ssa.Describe(err))
		if v.state != stateStalled { // A stall is more likely to name the field of the spec that is at fault.
			v = verdictOf(stall)
		}
		err = p.patchStatus(ctx, obj, obj, v, nil)
	}
	if err != nil {
		if err = ignoreGone(err); err != nil {
			return fmt.Errorf("writing the status: %w", err)
		}
		return nil
	}
	p.announce(ctx, *p.status.conditions(base), v)
	return nil
}

// patchStatus stores the conditions, and the fields of the status in which obj differs from base.
func (p *Pass) patchStatus(ctx context.Context, base, obj client.Object, v verdict, extra []metav1.Condition) error {
	generation := obj.GetGeneration()
	if v.state == statePaused {
		generation = p.status.observedGeneration(base)
	}
	return p.writeParent(ctx, func(target client.Object) {
		// Take only the fields that the pass changed: after a conflict, the others may be newer.
		from, was, to := p.status.of(clone(obj)), p.status.of(base), p.status.of(target)
		conditions := *p.status.conditions(target)
		for i := range from.NumField() {
			if to.Field(i).CanSet() && !equality.Semantic.DeepEqual(from.Field(i).Interface(), was.Field(i).Interface()) {
				to.Field(i).Set(from.Field(i))
			}
		}
		*p.status.conditions(target) = mergeConditions(conditions, p.conditions, append(v.conditions(), extra...), generation)
		if v.state != statePaused {
			p.status.setObservedGeneration(target, generation)
		}
	}, func(target client.Object, patch client.Patch) error {
		return p.client.Status().Patch(ctx, target, patch, client.FieldOwner(p.name))
	})
}

// announce counts the object under its state, and tells of a change in that.
func (p *Pass) announce(ctx context.Context, before []metav1.Condition, v verdict) {
	m := p.memory
	m.mu.Lock()
	p.count(m, v.state)
	if v.state == stateReady && !m.changedAt.IsZero() {
		timeToReady.WithLabelValues(p.name).Observe(time.Since(m.changedAt).Seconds())
		m.changedAt = time.Time{}
	}
	m.mu.Unlock()

	was := meta.FindStatusCondition(before, conditionReady)
	same := was != nil && was.Reason == v.reason && meta.IsStatusConditionTrue(before, conditionStalled) == (v.state == stateStalled)
	if same || v.reason == reasonProgressing { // Progress follows a change, which has its own event.
		return
	}
	eventType := corev1.EventTypeNormal
	if v.state == stateStalled || v.state == stateFailing {
		eventType = corev1.EventTypeWarning
	}
	p.event(eventType, v.reason, v.message)
	if v.state != stateFailing { // controller-runtime logs the error.
		log.FromContext(ctx).Info("The state changed", "state", v.state, "reason", v.reason, "message", v.message)
	}
}

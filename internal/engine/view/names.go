package view

import (
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/engine/compact"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// unconfirmedName is a generated name whose create had an unknown outcome. The request may
// still succeed after a read has found nothing, so the next create takes the same name.
// Then only one of the two can succeed.
type unconfirmedName struct {
	key    watch.Key
	prefix string
}

// AddUnconfirmedName records a create with a generated name whose outcome is unknown.
func (v *View) AddUnconfirmedName(key watch.Key, prefix string) {
	v.entry.mu.Lock()
	defer v.entry.mu.Unlock()
	v.entry.unconfirmed = append(v.entry.unconfirmed, unconfirmedName{key, prefix})
}

// TakeUnconfirmedName returns such a name for a new object like obj, or "".
func (v *View) TakeUnconfirmedName(obj client.Object) string {
	e := v.entry
	e.mu.Lock()
	defer e.mu.Unlock()
	i := slices.IndexFunc(e.unconfirmed, func(u unconfirmedName) bool {
		return u.prefix == obj.GetGenerateName() && compact.SameKind(u.key.Kind.Empty, obj)
	})
	if i < 0 {
		return ""
	}
	name := e.unconfirmed[i].key.Name
	e.unconfirmed = slices.Delete(e.unconfirmed, i, i+1)
	return name
}

// ConfirmNames drops the names that have turned out to exist.
func (v *View) ConfirmNames(found map[watch.Key]client.Object) {
	v.entry.mu.Lock()
	defer v.entry.mu.Unlock()
	v.entry.unconfirmed = slices.DeleteFunc(v.entry.unconfirmed, func(u unconfirmedName) bool { return found[u.key] != nil })
}

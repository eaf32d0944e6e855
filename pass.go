package settle

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/settle-k8s/settle/internal/engine/children"
	"github.com/settle-k8s/settle/internal/engine/status"
	"github.com/settle-k8s/settle/internal/engine/view"
	"github.com/settle-k8s/settle/internal/engine/watch"
)

// Pass is one run of a controller's function over one object. It records what
// the function reads and writes. It is safe for concurrent use on different
// children, apart from calls that write to the parent: see [Pass.PatchMetadata],
// [Once] and [AnyKind]. It must not be kept after the function returns.
type Pass struct {
	engine   *engine
	view     *view.View
	children *children.Set
	reads    *watch.Reads
	journal  status.Journal
}

// Report records a [Waiting] or [Stalled] error without ending the pass, so that
// children are still pruned. It replaces the summary of the children in Ready.
// The first error counts, except that Stalled beats Waiting. Nil is ignored.
// Use it when the pass has applied all that is wanted, and knows better why the object is not ready.
func (p *Pass) Report(err error) {
	p.journal.Report(err)
}

// SetCondition sets a condition for this pass only. It panics if the type was
// not declared in [Builder.Conditions], since that one could go stale.
// Call it in every pass in which the condition holds.
func (p *Pass) SetCondition(conditionType string, status metav1.ConditionStatus, reason, message string) {
	if !slices.Contains(p.engine.conditions, conditionType) {
		panic(fmt.Sprintf("settle: condition %q is not declared: add it to Conditions", conditionType))
	}
	p.journal.SetCondition(metav1.Condition{Type: conditionType, Status: status, Reason: reason, Message: message})
}

// RequeueAfter asks for another pass after d at the latest. It is for deadlines,
// and for what cannot be watched.
func (p *Pass) RequeueAfter(d time.Duration) {
	p.journal.RequeueAfter(d)
}

// PatchMetadata changes the parent's own labels and annotations. Use it for what must outlive a
// restore, which loses the status. edit gets the newest of both, as maps that are never nil, and
// is called again if someone else writes the parent meanwhile. If it changes nothing, no request is sent.
//
// The change never reaches a newer object of the same name, and starts no pass. The object that the
// controller's function was given stays as it is. Do not call PatchMetadata while another goroutine uses the pass.
func (p *Pass) PatchMetadata(ctx context.Context, edit func(labels, annotations map[string]string)) error {
	return p.view.EditMetadata(ctx, edit)
}

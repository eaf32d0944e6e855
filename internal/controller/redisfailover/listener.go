package redisfailover

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/settle-k8s/settle/internal/controller/redisfailover/resp"
)

// listener is a source that starts a pass when one of a group's Sentinels has an event.
type listener struct {
	ctx       context.Context
	queue     workqueue.TypedRateLimitingInterface[reconcile.Request]
	following sync.Map // the UIDs of pods
}

// Start is called before the first pass.
func (l *listener) Start(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	l.ctx, l.queue = ctx, queue
	return nil
}

func (l *listener) String() string { return "Sentinel events" }

// follow subscribes to a Sentinel unless that is done. The subscription ends with its
// connection, which starts a pass, and that makes another if the pod still runs.
func (l *listener) follow(group types.NamespacedName, pod types.UID, addr string) {
	if _, following := l.following.LoadOrStore(pod, true); following {
		return
	}
	go func() {
		defer l.following.Delete(pod)
		sentinel, err := resp.DialSentinel(l.ctx, addr)
		if err != nil {
			return // The timer stands in.
		}
		defer sentinel.Close()
		// Events come in bursts.
		request := reconcile.Request{NamespacedName: group}
		sentinel.Listen(l.ctx, func() { l.queue.AddAfter(request, 50*time.Millisecond) })
		l.queue.AddAfter(request, whileWaiting)
	}()
}

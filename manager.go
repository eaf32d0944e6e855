package settle

import (
	"context"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle/internal/engine/compact"
	"github.com/settle-k8s/settle/internal/engine/lease"
)

// CacheOptions returns options for a manager's cache that keep it small. Of the
// given kinds it holds only objects with [ControllerLabel]. No object keeps its
// managed fields, and applied children of built-in kinds are stored as compressed
// protobuf and decoded for each read. Watches of metadata alone, which is how [Get]
// follows Secrets and ConfigMaps, still see every object, but without annotations.
//
// The filter applies to every reconciler in the manager, so leave out the kinds
// of which one of them reads other objects. The library also works without this.
func CacheOptions(children ...client.Object) cache.Options {
	return compact.CacheOptions(children...)
}

// GuardLease stops a leader from writing once its lease has run out by its own clock.
// Without it, a leader that was frozen goes on acting beside its successor when it
// wakes, until it has failed to renew the lease for a whole RenewDeadline.
//
// It changes config and options. Call it when both are complete, just before manager.New:
//
//	settle.GuardLease(config, &options)
//	mgr, err := manager.New(config, options)
//
// Every client made from config then refuses to write while the last successful renewal
// was sent longer ago than RenewDeadline, or than two thirds of the lease's duration if that
// option is not set. The rest of the duration is left for writes that are on their way.
// Reads, token reviews and access reviews always pass, and so do the writes of a standby
// that has never led. Without leader election, GuardLease does nothing.
func GuardLease(config *rest.Config, options *manager.Options) {
	lease.Install(config, options)
}

// CheckLease returns an error unless this process holds its lease, as [GuardLease] counts it.
// Call it right before each write that does not go to the API server, with the context that
// the manager gave to the controller. [External] does that before each of its calls.
// It returns nil if the manager has no guard or no leader election.
func CheckLease(ctx context.Context) error {
	return lease.Check(ctx)
}

package resp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

const (
	// pause is the longest that a master holds back writes for a handover. It holds back Sentinel's pings too.
	pause = 2 * time.Second

	// fence is a min-slaves-to-write that no group can meet.
	fence = "1000000"
)

// WriteLimits are the values that the spec has for min-replicas-to-write and min-replicas-max-lag.
type WriteLimits struct{ MinReplicas, MaxLag int }

// StepDown makes a master a replica of itself, at a moment when these replicas have all of its writes. It then refuses
// every write, also those of scripts and whatever its settings are, and Sentinel replaces it even if no one asks.
// After an error it is still the master, unless it has stopped answering.
//
// A pause alone would not do: when one runs out, the master acknowledges writes that its successor never gets.
func (r *Redis) StepDown(ctx context.Context, replicas []*Redis, limits WriteLimits) (err error) {
	// Replicas that are far behind end the attempt here, before any client has had to wait.
	if err := r.awaitReplicas(ctx, replicas); err != nil {
		return err
	}
	if err := errors.Join(r.Set(ctx, "slave-read-only", "yes"), r.Prioritize(ctx, 0)); err != nil {
		return err
	}

	start := time.Now()
	if err = r.do(ctx, "CLIENT", "PAUSE", strconv.FormatInt(pause.Milliseconds(), 10), "WRITE").Err(); err == nil {
		// If this fails, the pause runs out.
		defer r.do(ctx, "CLIENT", "UNPAUSE")
	} else if Refused(err) {
		defer func() { err = errors.Join(err, r.Unfence(ctx, limits)) }()
		err = r.fence(ctx)
	}
	if err == nil {
		err = r.awaitReplicas(ctx, replicas)
	}
	if err != nil {
		return err
	} else if time.Since(start) > pause*3/4 {
		return errors.New("the replicas took too long to catch up")
	}

	_, port, _ := net.SplitHostPort(r.addr)
	if err := r.do(ctx, "SLAVEOF", "127.0.0.1", port).Err(); err != nil {
		return err
	}
	// Only now is the offset final: the pause may have run out after all, and scripts get past the fence.
	if err := r.awaitReplicas(ctx, replicas); err != nil {
		return errors.Join(err, r.Promote(ctx))
	}
	return nil
}

// awaitReplicas waits until the replicas have all that this server has now.
func (r *Redis) awaitReplicas(ctx context.Context, replicas []*Redis) error {
	final, err := r.info(ctx, "replication")
	if err != nil {
		return err
	}
	// The commands do not get this deadline, since one that is cut short ends its connection.
	limited, cancel := context.WithTimeout(ctx, pause/2)
	defer cancel()
	for _, replica := range replicas {
		if err := wait.PollUntilContextCancel(limited, 5*time.Millisecond, true, func(context.Context) (bool, error) {
			now, err := replica.info(ctx, "replication")
			return now["master_replid"] == final["master_replid"] && now.int("master_repl_offset") >= final.int("master_repl_offset"), err
		}); err != nil {
			return fmt.Errorf("waiting for the replica at %s to catch up: %w", replica.addr, err)
		}
	}
	return nil
}

// fence has a master that cannot pause refuse writes. A lag of 0 would turn the fence off.
func (r *Redis) fence(ctx context.Context) error {
	return errors.Join(r.Set(ctx, "min-slaves-to-write", fence), r.Set(ctx, "min-slaves-max-lag", "10"))
}

// Unfence has a master take writes again, within the limits of the spec.
func (r *Redis) Unfence(ctx context.Context, limits WriteLimits) error {
	if err := r.Set(ctx, "min-slaves-max-lag", strconv.Itoa(limits.MaxLag)); err != nil {
		return err
	}
	return r.Set(ctx, "min-slaves-to-write", strconv.Itoa(limits.MinReplicas))
}

package settle

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/settle-k8s/settle/internal/engine/ready"
)

// PodTrouble is one reason why a pod is not ready. Its Cause is one of the constants below, and its Reason
// and Message are the scheduler's or the kubelet's. Container is the status of the container that it is
// about, and Exit is how that container last ended. Each is nil if there is none.
type PodTrouble = ready.Trouble

// The causes of a [PodTrouble].
const (
	PodUnscheduled       = ready.Unscheduled // The pod has no node.
	ContainerCreating    = ready.Creating    // The kubelet has yet to start it, and reports no error.
	ContainerCannotStart = ready.CannotStart // The kubelet cannot start it, or backs off after a crash.
	ContainerExited      = ready.Exited      // It has failed, or has ended again after a restart.
	ContainerUnready     = ready.Unready     // It runs, but has not passed its probes.
)

// PodTroubles returns what keeps a pod from being ready: first its scheduling, and then each container that
// is not ready. Use it to name the cause in a [Waiting] or [Stalled] error. To learn whether a child is
// ready, use [Pass.Ready]: a pod that has just been created has no trouble, and is not ready either.
func PodTroubles(pod *corev1.Pod) []PodTrouble { return ready.Troubles(&pod.Status) }

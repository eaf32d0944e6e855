package render

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

const (
	defaultDelaySeconds = 5
	// timeToStop is what the default grace period leaves after the delay.
	timeToStop = corev1.DefaultTerminationGracePeriodSeconds - defaultDelaySeconds
)

// addProbes gives a container with these ports the probes of its health. field holds that.
func addProbes(c *corev1.Container, field string, given *v1.Health, ports []v1.Port) error {
	health := value(given)
	c.ReadinessProbe, c.LivenessProbe, c.StartupProbe = health.Readiness, health.Liveness, health.Startup
	port, ok := listeningPort(ports, health.Port)
	if !ok && (health.Path != "" || health.Port != nil) {
		return fieldError(field+".health.port", "it must be a port number, or the name of one of the container's TCP ports")
	}
	if health.Path != "" {
		probe := func(period, failures int32) *corev1.Probe {
			return &corev1.Probe{
				ProbeHandler:  corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: health.Path, Port: intstr.FromInt32(port)}},
				PeriodSeconds: period, FailureThreshold: failures, TimeoutSeconds: 2,
			}
		}
		// Liveness is slow to judge: a restart seldom helps an app that is only busy.
		c.StartupProbe, c.ReadinessProbe, c.LivenessProbe = probe(2, 150), probe(5, 3), probe(10, 6)
	}
	return nil
}

// defaultReadiness picks by itself only a port of the Service. Another may be declared although nothing listens on it.
func defaultReadiness(c *corev1.Container, health *v1.Health, ports []v1.Port) {
	if value(health).Port == nil {
		ports = served(ports)
	}
	port, ok := listeningPort(ports, value(health).Port)
	if !ok {
		return
	}
	if c.ReadinessProbe == nil {
		c.ReadinessProbe = &corev1.Probe{PeriodSeconds: 5}
	}
	if c.ReadinessProbe.ProbeHandler == (corev1.ProbeHandler{}) {
		c.ReadinessProbe.TCPSocket = &corev1.TCPSocketAction{Port: intstr.FromInt32(port)}
	}
}

func (a *App) graceSeconds() *int64 {
	own, class := value(a.Spec.Shutdown), value(a.settings.Shutdown)
	if own.GraceSeconds != nil {
		return own.GraceSeconds
	}
	grace := ptr.Deref(class.GraceSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	if delay := cmp.Or(own.DelaySeconds, class.DelaySeconds); delay != nil && (class.GraceSeconds == nil || *delay >= grace) {
		grace = max(grace, *delay+timeToStop)
	}
	return &grace
}

// defaultPreStop keeps a stopping pod serving until the proxies have stopped sending to it.
func (a *App) defaultPreStop(pod *corev1.PodSpec, c *corev1.Container) {
	own := value(a.Spec.Shutdown).DelaySeconds
	if own == nil && len(c.Ports)+len(a.ports) == 0 || value(c.Lifecycle).PreStop != nil {
		return
	}
	grace := ptr.Deref(pod.TerminationGracePeriodSeconds, corev1.DefaultTerminationGracePeriodSeconds)
	delay := ptr.Deref(cmp.Or(own, value(a.settings.Shutdown).DelaySeconds), min(defaultDelaySeconds, grace/2))
	if delay >= grace {
		delay = grace / 2
	}
	if delay > 0 {
		c.Lifecycle = new(value(c.Lifecycle))
		c.Lifecycle.PreStop = &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: delay}}
	}
}

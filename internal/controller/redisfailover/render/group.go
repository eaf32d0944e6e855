// Package render turns a RedisFailover into its children. It reads and writes nothing.
//
// Names, labels and pod templates are a stored format. A change to a template needs
// a function in versions.go that undoes it, or an upgrade would restart every user's pods.
package render

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/databases/v1"
)

// Names that clients, and the controller, rely on.
const (
	Controller = "redisfailover"

	NameLabel   = "app.kubernetes.io/name"
	PartOfLabel = "app.kubernetes.io/part-of"
	PartOf      = "redis-failover"
	RoleLabel   = "redisfailovers-role"
	RoleMaster  = "master"
	RoleReplica = "slave"

	// Redis and Sentinel name the components, and their containers and ports.
	Redis    = "redis"
	Sentinel = "sentinel"

	sentinelPort = 26379
	defaultImage = "redis:7.2-alpine"
)

// Group is a RedisFailover with its defaults filled in and its text parsed.
type Group struct {
	*v1.RedisFailover
	// RedisConfig and SentinelConfig hold the defaults, then the custom lines.
	RedisConfig, SentinelConfig Config

	// Risks says how settings that are honoured can lose data.
	Risks []string

	labels map[string]string
}

// New reads a RedisFailover. With an error it also returns the group without the
// settings at fault, so that a typing mistake does not stop the healing.
func New(rf *v1.RedisFailover, running Running) (*Group, error) {
	g := &Group{RedisFailover: rf.DeepCopy()}
	spec := &g.Spec
	for _, pods := range []*v1.PodSettings{&spec.Redis.PodSettings, &spec.Sentinel.PodSettings} {
		pods.Replicas, pods.Image = cmp.Or(pods.Replicas, 3), cmp.Or(pods.Image, defaultImage)
	}
	spec.Redis.Port = cmp.Or(spec.Redis.Port, 6379)
	if spec.BootstrapNode != nil {
		spec.BootstrapNode.Port = cmp.Or(spec.BootstrapNode.Port, "6379")
	}
	var redisErr, sentinelErr, labelErr error
	g.RedisConfig, redisErr = redisConfig(spec.Redis.CustomConfig)
	g.SentinelConfig, sentinelErr = sentinelConfig(spec.Sentinel)
	g.labels, labelErr = inheritedLabels(rf)
	return g, errors.Join(redisErr, sentinelErr, labelErr, g.guardConfig(running), g.guardRenames(running))
}

// Children returns all children but the Secret and the workloads, which depend on more than the spec.
func (g *Group) Children() []client.Object {
	children := append(g.redisServices(), g.redisConfigMap())
	if !g.Spec.Redis.DisablePodDisruptionBudget {
		children = append(children, g.budget(g.RedisName(), Redis))
	}
	if g.Sentinels() == 0 {
		return children
	}
	children = append(children, g.sentinelService(), g.sentinelConfigMap())
	if !g.Spec.Sentinel.DisablePodDisruptionBudget {
		children = append(children, g.budget(g.SentinelName(), Sentinel))
	}
	return children
}

// RedisName is the name of the StatefulSet.
func (g *Group) RedisName() string { return "rfr-" + g.Name }

// SentinelName is the name of the Deployment.
func (g *Group) SentinelName() string { return "rfs-" + g.Name }

// Sentinels is how many are to run.
func (g *Group) Sentinels() int32 {
	if b := g.Spec.BootstrapNode; b != nil && !b.AllowSentinels {
		return 0
	}
	return g.Spec.Sentinel.Replicas
}

// WithSentinels returns the group as it is while this many Sentinels run, whatever the spec asks.
func (g *Group) WithSentinels(count int32) *Group {
	scaled := *g
	scaled.RedisFailover = g.DeepCopy()
	scaled.Spec.Sentinel.Replicas = count
	scaled.SentinelConfig, _ = sentinelConfig(scaled.Spec.Sentinel) // New has reported the error.
	return &scaled
}

func (g *Group) selector(component string) map[string]string {
	return map[string]string{NameLabel: g.Name, "app.kubernetes.io/component": component, PartOfLabel: PartOf}
}

func (g *Group) meta(name, component string) metav1.ObjectMeta {
	own := labels.Merge(g.selector(component), labels.Set{settle.ControllerLabel: Controller, "redisfailovers.databases.spotahome.com/name": g.Name})
	return metav1.ObjectMeta{Name: name, Labels: labels.Merge(g.labels, own)}
}

// bookkeeping matches the labels that tools put on the object itself. On pods, they
// would have a restore restart Redis, or a tool prune what it did not make.
var bookkeeping = regexp.MustCompile(`^(reconciler$|` + RoleLabel + `$|(velero\.io|settle\.dev|applyset\.kubernetes\.io)/)`)

func inheritedLabels(rf *v1.RedisFailover) (map[string]string, error) {
	var allowed []*regexp.Regexp
	for i, text := range rf.Spec.LabelWhitelist {
		pattern, err := regexp.Compile(text)
		if err != nil {
			return nil, fmt.Errorf("spec.labelWhitelist[%d] must be a regular expression: %w", i, err)
		}
		allowed = append(allowed, pattern)
	}
	inherited := maps.Clone(rf.Labels)
	maps.DeleteFunc(inherited, func(key, _ string) bool {
		return bookkeeping.MatchString(key) || allowed != nil && !slices.ContainsFunc(allowed, func(p *regexp.Regexp) bool { return p.MatchString(key) })
	})
	return inherited, nil
}

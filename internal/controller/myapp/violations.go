package myapp

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// maxViolating bounds the apps that a class's status names.
const maxViolating = 100

// verdicts remembers which rules each app breaks, since a class's pass follows every change to any app's status.
// The class judges the apps itself: their own conditions lag, and a count that is too low would pass for a proof.
type verdicts struct {
	mu      sync.Mutex
	byClass map[string]classVerdicts
}

// classVerdicts are those under one generation of a class.
type classVerdicts struct {
	uid        types.UID
	generation int64
	byApp      map[types.UID]verdict
}

type verdict struct {
	generation int64
	labels     map[string]string
	rules      []string
}

// violations returns the status of a class for its own apps. all are those of every class.
func (v *verdicts) violations(class *v1.AppClass, own []*v1.MyApp, all []v1.MyApp) v1.Violations {
	v.mu.Lock()
	defer v.mu.Unlock()
	known := v.byClass[class.Name]
	if delete(v.byClass, class.Name); class.Spec.Rules == nil {
		return v1.Violations{}
	}
	if known.uid != class.UID || known.generation != class.Generation {
		known.byApp = nil
	}
	now := classVerdicts{class.UID, class.Generation, map[types.UID]verdict{}}
	v.byClass[class.Name] = now

	holders := render.Holders{}
	if render.HasExclusiveHosts(class) {
		for i := range all {
			holders.Add(&all[i], all[i].Status.Hosts)
		}
	}
	var found []v1.ViolatingApp
	for _, app := range own {
		verdict, has := known.byApp[app.UID]
		if !has || verdict.generation != app.Generation || !maps.Equal(verdict.labels, app.Labels) {
			verdict = judge(app, class)
		}
		now.byApp[app.UID] = verdict
		rules := verdict.rules
		if taken := render.HostViolations(app, class, holders.Beside(app)); len(taken) > 0 {
			rules = append(slices.Clip(rules), taken[0].Rule)
		}
		if len(rules) > 0 {
			found = append(found, v1.ViolatingApp{Namespace: app.Namespace, Name: app.Name, Rules: rules})
		}
	}
	slices.SortFunc(found, func(a, b v1.ViolatingApp) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return v1.Violations{Count: new(int32(len(found))), Apps: found[:min(len(found), maxViolating)]}
}

// judge finds no broken rule in an app that cannot be rendered. That app is stalled for its own reason.
func judge(app *v1.MyApp, class *v1.AppClass) verdict {
	rules := sets.New[string]()
	if a, err := render.New(app, class.Spec.Settings); err == nil {
		for _, v := range slices.Concat(a.Violations(class), a.Bypasses(class, a.Uses())) {
			rules.Insert(v.Rule)
		}
	}
	return verdict{app.Generation, app.Labels, sets.List(rules)}
}

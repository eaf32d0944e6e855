// Package myapp runs the MyApp controller, and the AppClass controller that
// spreads a change of class over the apps in waves.
package myapp

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle"
	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

type controller struct {
	client    client.Client
	live      client.Reader
	revisions revisions
	key       *digestKey
}

func (c *controller) reconcile(ctx context.Context, pass *settle.Pass, app *v1.MyApp) error {
	live, err := settle.Child[appsv1.Deployment](ctx, pass, app.Name)
	if err != nil {
		return err
	}
	copyCounts(app, live)
	class, settings, err := c.pinClass(ctx, app, live)
	if err != nil {
		return err
	}
	a, err := render.New(app, settings)
	if err != nil {
		return settle.Stalled("InvalidSpec", "%w", err)
	}
	if err := a.Check(class); err != nil {
		return settle.Stalled("RuleBroken", "%w", err)
	}
	if err := c.checkSelector(ctx, pass, a, live); err != nil {
		return err
	}
	surroundings, err := c.surroundings(ctx, pass, a)
	if err != nil {
		return err
	}
	children := a.Children(surroundings)
	carryOver(a, children.Deployment, live)
	missing, err := c.trackConfig(ctx, pass, a, children.Deployment, live)
	if err != nil {
		return err
	}
	if err := c.migrate(ctx, pass, a, children, live, missing); err != nil {
		return err
	}
	if err := apply(ctx, pass, children.All()...); err != nil {
		return err
	}
	if err := c.keepCounter(ctx, a, children.Deployment); err != nil {
		return err
	}
	return c.reportRollout(ctx, pass, a, missing)
}

func apply[T client.Object](ctx context.Context, pass *settle.Pass, objects ...T) error {
	var children []runtime.ApplyConfiguration
	for _, obj := range objects {
		children = append(children, settle.Object(obj))
	}
	return pass.Apply(ctx, children...)
}

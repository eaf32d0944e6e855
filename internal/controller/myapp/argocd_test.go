package myapp_test

import (
	"path/filepath"
	"testing"

	lua "github.com/yuin/gopher-lua"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/settle-k8s/settle/internal/needs"
)

// argoHealth runs the script as Argo CD does: in gopher-lua, with the object in obj, and without the string library.
func argoHealth(t *testing.T, obj client.Object) string {
	t.Helper()
	state := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer state.Close()
	lua.OpenBase(state)
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(obj)
	if err != nil {
		t.Fatal(err)
	}
	state.SetGlobal("obj", toLua(state, fields))
	if err := state.DoFile(filepath.Join(needs.Root(), "config/argocd/health.lua")); err != nil {
		t.Fatal(err)
	}
	result := state.Get(-1).(*lua.LTable)
	return result.RawGetString("status").String() + ": " + result.RawGetString("message").String()
}

func toLua(state *lua.LState, value any) lua.LValue {
	table := state.NewTable()
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			table.RawSetString(key, toLua(state, field))
		}
	case []any:
		for _, item := range value {
			table.Append(toLua(state, item))
		}
	case string:
		return lua.LString(value)
	case int64:
		return lua.LNumber(value)
	case bool:
		return lua.LBool(value)
	default:
		return lua.LNil
	}
	return table
}

func TestArgoCDReadsEachState(t *testing.T) {
	f := start(t)
	app := f.app("web", `image: "web:1"`)
	contains(t, argoHealth(t, app), "Progressing: waiting for the operator")
	f.WaitReady(app)
	contains(t, argoHealth(t, app), "Healthy")

	f.change(app, `image: "web:sim-crash"`) // The reply still says Ready, of the last generation.
	contains(t, argoHealth(t, app), "Progressing: waiting for the operator")
	f.WaitCondition(app, "Stalled", "True", "Crashing")
	contains(t, argoHealth(t, app), "Degraded", "exit code 1")

	f.change(app, `image: "web:1", envFrom: [{secretRef: {name: db}}]`)
	f.WaitCondition(app, "Reconciling", "True", "SecretNotFound")
	contains(t, argoHealth(t, app), "Progressing", "Secret db")

	f.Edit(app, func() { app.Labels, app.Spec.Image = map[string]string{"reconciler": "ignore"}, "web:2" })
	f.WaitUntil(app, "pause", func() bool { return meta.IsStatusConditionTrue(app.Status.Conditions, "Paused") })
	contains(t, argoHealth(t, app), "Suspended")

	class := f.class(`defaultSize: small`)
	f.WaitReady(class)
	contains(t, argoHealth(t, class), "Healthy")
}

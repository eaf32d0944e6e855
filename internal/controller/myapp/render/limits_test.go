package render_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// numberedItems returns n items of a JSON list, each with its number in it.
func numberedItems(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

func specWithPatch(podSpec string) v1.MyAppSpec {
	return v1.MyAppSpec{PodTemplate: &runtime.RawExtension{Raw: []byte(`{"spec":{` + podSpec + `}}`)}}
}

func specWithMainPatch(fields string) v1.MyAppSpec {
	return specWithPatch(`"containers":[{"name":"app",` + fields + `}]`)
}

// errorOfNew returns what New says of an app that has a secret in its env.
func errorOfNew(t *testing.T, spec v1.MyAppSpec) string {
	t.Helper()
	whole := app(t, `env: [{name: PASSWORD, value: hunter2}]`)
	spec.Image, spec.Env = whole.Spec.Image, whole.Spec.Env
	whole.Spec = spec
	done := make(chan error, 1)
	go func() {
		_, err := render.New(whole, v1.Settings{})
		done <- err
	}()
	select {
	case err := <-done:
		return fmt.Sprint(err)
	case <-time.After(20 * time.Second):
		t.Fatal("it does not end")
		return ""
	}
}

func TestInputPastALimitIsRefusedByField(t *testing.T) {
	for name, c := range map[string]struct {
		spec v1.MyAppSpec
		want string
	}{
		"a tiny exponent": {specWithMainPatch(`"resources":{"limits":{"cpu":"1e-999999999"}}`), "spec.podTemplate.spec.containers[0].resources.limits.cpu: it must be a quantity"},
		"a huge exponent": {specWithPatch(`"volumes":[{"name":"v","emptyDir":{"sizeLimit":" 1.5E+0999999999 "}}]`), "spec.podTemplate.spec.volumes[0].emptyDir.sizeLimit: it must be a quantity"},
		"many digits":     {specWithPatch(`"overhead":{"cpu":"` + strings.Repeat("9", 1000) + `"}`), "spec.podTemplate.spec.overhead.cpu: it must be a quantity"},
		"many args":       {v1.MyAppSpec{Args: make([]string, 20_000)}, "spec.args: it has 20000 items"},
		"a job's args":    {v1.MyAppSpec{Jobs: []v1.Job{{}, {Args: make([]string, 20_000)}}}, "spec.jobs[1].args: it has 20000 items"},
		"a long merge":    {specWithMainPatch(`"env":[` + numberedItems(2000, `{"name":"E%d"}`) + `]`), "spec.podTemplate.spec.containers[0].env: it has 2000 items"},
		"many merges":     {specWithPatch(`"containers":[` + numberedItems(4, `{"name":"app","env":[{"name":"E%d"}]}`) + `]`), "spec.podTemplate.spec.containers[3]: its name"},

		"text that looks like an exponent": {specWithMainPatch(`"env":[{"name":"COMMIT","value":"12e4567890"}]`), "<nil>"},
		"usual quantities":                 {specWithMainPatch(`"resources":{"limits":{"$patch":"replace","cpu":0.5,"memory":"129e6"}}`), "<nil>"},
		"a long env":                       {specWithMainPatch(`"env":[` + numberedItems(1000, `{"name":"E%d"}`) + `]`), "<nil>"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got := errorOfNew(t, c.spec); !strings.HasPrefix(got, c.want) {
				t.Errorf("got %.200s, want %s", got, c.want)
			}
		})
	}
}

func TestErrorsOfThePodTemplateShowNoValues(t *testing.T) {
	for fields, want := range map[string]string{
		`"env":[{"value":"hunter2"}]`:                                                  "containers[0].env[0]: it has no name",
		`"env":[{"name":"A","value":"hunter2","$patch":"x"}]`:                          "cannot be merged",
		`"env":[{"name":"A","value":"hunter2"},"hunter2"]`:                             "containers[0].env[1]: it must be a map",
		`"resources":{"limits":{"cpu":1}},"stdin":"hunter2"`:                           "stdin has a value of the wrong type",
		`"env":{"A":"hunter2"}`:                                                        "containers[0].env: it must be a list",
		`"env":[{"name":"A","value":"hunter2"}],"$patch":"hunter2"`:                    "cannot be merged",
		`"env":[{"name":"A","value":2222}]`:                                            "containers[0].env[0].value: it must be text",
		`"ports":[{"containerPort":22222222222}]`:                                      "containerPort",
		`"resources":{"limits":{"memory":"hunter2"}}`:                                  "containers[0].resources.limits.memory: it must be a quantity",
		`"env":[{"name":"A","vaule":"hunter2"}]`:                                       "unknown field",
		`"env":[{"name":"A","value":"hunter2"}],"$setElementOrder/env":[{"name":"B"}]`: "cannot be merged",
	} {
		if got := errorOfNew(t, specWithMainPatch(fields)); !strings.Contains(got, want) || strings.Contains(got, "hunter2") || strings.Contains(got, "2222") {
			t.Errorf("%s: got %s, want %s and no value", fields, got, want)
		}
	}
}

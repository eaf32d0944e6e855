package controller

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platformv1 "example.com/platform/api/v1"
	"github.com/settle-k8s/settle"
)

const (
	greeting = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: greeting}\n"
	mail     = "apiVersion: v1\nkind: Service\nmetadata: {name: mail}\nspec: {type: ExternalName, externalName: mail.example.com}\n"
)

func TestABundlePrunesAKindThatHasGoneWhileItsControllerWasDown(t *testing.T) {
	t.Parallel()
	env := cluster.Namespace(t)
	controller := env.Run(SetupBundles, withRole)
	source := &corev1.ConfigMap{ObjectMeta: named("source"), Data: map[string]string{"all.yaml": greeting + "---\n" + mail}}
	bundle := &platformv1.Bundle{ObjectMeta: named("b"), Spec: platformv1.BundleSpec{ConfigMap: "source"}}
	write := func(text string) { env.Edit(source, func() { source.Data["all.yaml"] = text }) }
	env.Create(source, bundle)
	env.WaitReady(bundle)
	env.Get("mail", &corev1.Service{})

	controller.ExpectWrites(func() { write(greeting + "---\n[" + mail) }, "patch bundles/status b")
	env.WaitCondition(bundle, settle.ConditionStalled, metav1.ConditionTrue, "InvalidManifest")

	controller.Stop()
	write(greeting)
	controller.ExpectWrites(controller.Restart, "delete services mail", "patch bundles b", "patch bundles/status b")
	env.WaitReady(bundle)
}

func TestManifestsAreReadAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	const item = `{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "mail"}}`
	for name, c := range map[string]struct {
		text  string
		names []string
	}{
		"comments and empty documents": {"# first\n---\n" + greeting + "---\n# none\n---\n\n---\n" + mail + "---\n", []string{"greeting", "mail"}},
		"a BOM and CRLF":               {"\ufeff" + strings.ReplaceAll(greeting+"---\n"+mail, "\n", "\r\n"), []string{"greeting", "mail"}},
		"JSON":                         {item + "\n" + item, []string{"mail", "mail"}},
		"a list":                       {`{"apiVersion": "v1", "kind": "List", "items": [` + item + `]}`, []string{"mail"}},
		"nothing":                      {"", nil},
	} {
		objects, err := decode(c.text)
		var names []string
		for _, obj := range objects {
			names = append(names, obj.GetName())
		}
		if err != nil || !slices.Equal(names, c.names) {
			t.Errorf("%s: got %v, %v", name, names, err)
		}
	}
	for _, text := range []string{"metadata: {name: x}", "just text", "[", "{}"} {
		if objects, err := decode(text); err == nil {
			t.Errorf("%q reads as %v", text, objects)
		}
	}
}

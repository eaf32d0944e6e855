package local

import (
	"bytes"
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRedirectChangesOnlyCallsToAService(t *testing.T) {
	e, err := New(t.TempDir())
	must(t, err)
	const service = `{service: {namespace: system, name: hooks, path: /check}}`
	redirected := `{url: "https://` + e.Addr + `/check", caBundle: ` + base64.StdEncoding.EncodeToString(e.caBundle) + `}`
	for manifest, calls := range map[string]bool{
		`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, webhooks: [{clientConfig: CALL}]}`:                            true,
		`{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, webhooks: [{clientConfig: {url: x}}, 1, {clientConfig: CALL}]}`: true,
		`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {conversion: {webhook: {clientConfig: CALL}}}}`:                       true,
		`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, spec: {conversion: {strategy: None}}}`:                                      false,
		`{apiVersion: example.com/v1, kind: Other, webhooks: [{clientConfig: CALL}]}`:                                                                      false,
	} {
		parse := func(call string) *unstructured.Unstructured {
			obj := &unstructured.Unstructured{}
			must(t, yaml.Unmarshal([]byte(strings.ReplaceAll(manifest, "CALL", call)), obj))
			return obj
		}
		got, want := parse(service), parse(service)
		if calls {
			want = parse(redirected)
		}
		if CallsService(got) != calls {
			t.Errorf("CallsService(%s) is %v", manifest, !calls)
		}
		e.Redirect(got)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s:\n%s", manifest, diff)
		}
	}
}

func TestDefaultWritesWhereControllerRuntimeLooksAndOverwritesNothing(t *testing.T) {
	tmp := t.TempDir()
	t.Setenv("TMPDIR", tmp)
	first, err := Default()
	must(t, err)
	dir := filepath.Join(tmp, "k8s-webhook-server", "serving-certs")
	key, err := os.Stat(filepath.Join(dir, "tls.key"))
	if must(t, err); key.Mode().Perm() != 0o600 || first.Addr != "127.0.0.1:9443" {
		t.Errorf("address %s, key mode %v", first.Addr, key.Mode())
	}
	second, err := Default()
	if must(t, err); !bytes.Equal(first.caBundle, second.caBundle) {
		t.Error("a second run replaced the certificate that the first one's cluster trusts")
	}

	must(t, os.WriteFile(filepath.Join(dir, "tls.crt"), []byte("the user's own"), 0o600))
	if _, err := Default(); err == nil || !strings.Contains(err.Error(), "move it away") {
		t.Errorf("got %v", err)
	}
}

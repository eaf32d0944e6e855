package shake

import (
	"encoding/base64"
	"testing"

	"github.com/settle-k8s/settle/internal/engine/ready"
	"github.com/settle-k8s/settle/internal/manifest"
	"github.com/settle-k8s/settle/internal/webhook/certs"
	"github.com/settle-k8s/settle/internal/webhook/local"
)

func TestAWebhookStillTrustsTheCertificateOfItsInstall(t *testing.T) {
	objects, err := manifest.Parse("install", []byte(`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: a},
  webhooks: [{name: a, clientConfig: {service: {name: a, namespace: a}, caBundle: `+base64.StdEncoding.EncodeToString([]byte("theirs\n"))+`}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	w := &webhooks{certificate: certs.Pair{Cert: []byte("ours\n")}}
	call := local.ServiceCalls(w.redirected(objects[0].Unstructured, 1))[0]
	if got, _ := base64.StdEncoding.DecodeString(ready.Text(call, "caBundle")); string(got) != "ours\ntheirs\n" {
		t.Errorf("the caBundle is %q, want both certificates", got)
	}
}

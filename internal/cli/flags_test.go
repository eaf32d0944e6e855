package cli

import (
	"path/filepath"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
)

func TestNoKubeconfigMeansNoClusterAndNotLocalhost(t *testing.T) {
	t.Setenv("KUBECONFIG", filepath.Join(t.TempDir(), "absent"))
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	if _, err := new(clusterFlags).loader().ClientConfig(); !clientcmd.IsEmptyConfig(err) {
		t.Errorf("got the error %v, want that of an empty configuration", err)
	}
}

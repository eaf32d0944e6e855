//go:build pin

// Package cluster is never built. Kubernetes requires its staging modules at v0.0.0, which does not
// exist, so go.mod must require a real version of each. These imports keep `go mod tidy` from
// dropping the ones that nothing else here uses.
package cluster

import (
	_ "k8s.io/cri-streaming/pkg/streaming/portforward"
	_ "k8s.io/sample-apiserver/pkg/apis/wardle"
)

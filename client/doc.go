// Package client holds generated clients for Settle's kinds, in the style of client-go:
// clientset, listers, informers and applyconfiguration. `make generate` writes them.
//
// Package clientset/fake keeps objects in memory, for unit tests. It has no defaults, validation
// or garbage collection. Package settletest starts a real API server for a test that needs those.
package client

// Package client holds generated clients for Settle's kinds, in the style of client-go:
// clientset, listers, informers and applyconfiguration. `make generate` writes them.
//
// There is no fake clientset. Package settletest starts a real API server for a test.
package client

// Package external holds what resources outside the cluster need besides the author's own calls: the claims
// that decide which object an ID belongs to, and the pacing of the calls to one service.
package external

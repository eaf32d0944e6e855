// Package ready judges whether an object is ready for its present generation. It is strict:
// an object is ready only if there is evidence for that, or if its kind never gives any.
// A status that nobody has written yet is no evidence, and neither is that of a paused object.
// It also finds what keeps a pod from being ready, and has the readers of a status that looser judges build on.
package ready

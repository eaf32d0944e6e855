// Package watch starts a controller's informers and turns their events into reconciles. It waits for CRDs that come late,
// remembers which parents read which objects and which objects use which parents, and explains why a read found nothing.
// During a burst of new parents, it also knows which names are free.
package watch

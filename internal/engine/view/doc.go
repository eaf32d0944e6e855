// Package view gives a reconcile its parent and its children as they are now: what the watches have shown, with the
// controller's own writes laid over that. Where the outcome of a write is unknown, it reads from the API server.
// None of this has to survive a restart.
package view

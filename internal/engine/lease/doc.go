// Package lease stops a leader from writing once its lease has run out by its own clock. It follows
// the renewals that the manager's elector sends, and checks each other request against the last of them.
package lease

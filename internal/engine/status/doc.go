// Package status turns the way in which a reconcile ends into the parent's conditions. It defines the errors that
// mean waiting and stalled, collects what one reconcile has to report, merges that into the stored status, and counts objects by state.
package status

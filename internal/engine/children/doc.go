// Package children carries out one reconcile's writes to the children of a parent: it applies, creates, patches, adopts,
// releases, prunes and deletes them, and sums up their readiness. Package ssa makes the decisions, and package view records the results.
package children

// Package ssa decides what to do about one child that is managed by server-side apply.
// It says whether the live object matches, whose each field is, and what a refusal from
// the API server means, and [Decide] turns that into a plan. A decision sends no request
// of its own. What it needs to ask the server, it asks through the caller's [DryRun], such as a [DryRunner].
package ssa

// HashAnnotation holds a digest of what was applied last. It shows that the library has
// applied the object, and it changes when a field is no longer wanted.
const HashAnnotation = "settle.dev/hash"

// Package queue decides when each object is reconciled. Its work queue hands out each priority in sweeps,
// in order of name, and gives the lower priorities turns. Its [Backoff] paces the retries of writes that the API server has refused.
// A [Group] lets a test see whether the queues of a manager have work, and shorten their delays.
package queue

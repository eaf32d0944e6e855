// Package bounds finds input that would take too much time or memory to process:
// quantities with huge exponents, and very long lists. The controllers and the
// readers of files share it, so that they refuse the same things.
package bounds

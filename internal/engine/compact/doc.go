// Package compact keeps a manager's cache small. It filters children by their label, drops what no controller
// reads, and stores applied children of built-in kinds as compressed protobuf, which it decodes for each reader.
package compact

package main

import "strings"

// goAPIChanges reads the output of "apidiff -incompatible", which has a line for each change. It leaves out the
// programs that the tests run, since nobody can import those.
func goAPIChanges(report string) (changes []change) {
	for line := range strings.Lines(report) {
		if text, ok := strings.CutPrefix(strings.TrimSpace(line), "- "); ok && !strings.HasPrefix(text, "./test/") {
			// A struct that gains a list can no longer be compared with ==.
			changes = append(changes, change{text: text, allowable: strings.HasSuffix(text, ": old is comparable, new is not")})
		}
	}
	return changes
}

// Command compat compares the working tree with a release, and prints each change that could
// break the release's users and that allowed.yaml does not list. hack/check-release runs it.
//
//	go run ./hack/compat RELEASE_DIR APIDIFF_REPORT
package main

import (
	"log"
	"os"
	"slices"
	"strings"
)

const allowListPath = "hack/compat/allowed.yaml"

// change is one difference from the release that could break its users.
type change struct {
	// text says where the difference is and what it is. The allow-list quotes it.
	text string
	// allowable is false if no reason can excuse the change, as for a field that is gone.
	allowable bool
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: compat RELEASE_DIR APIDIFF_REPORT")
	}
	problems, err := check(os.Args[1], os.Args[2])
	if err != nil {
		log.Fatal(err)
	}
	if len(problems) > 0 {
		log.Fatal(strings.Join(problems, "\n"))
	}
}

func check(release, apidiffReport string) (problems []string, err error) {
	crds, err := compareCRDs(release, ".")
	if err != nil {
		return nil, err
	}
	children, err := compareChildren(release, ".")
	if err != nil {
		return nil, err
	}
	report, err := os.ReadFile(apidiffReport)
	if err != nil {
		return nil, err
	}
	allowed, err := readAllowList(allowListPath)
	if err != nil {
		return nil, err
	}
	return allowed.problems(slices.Concat(goAPIChanges(string(report)), crds, children)), nil
}

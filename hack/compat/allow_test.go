package main

import (
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestTheAllowListExcusesOnlyWhatItNamesAndExplains(t *testing.T) {
	t.Parallel()
	const (
		incomparable = "./api/v1.Port: old is comparable, new is not"
		removed      = "./api/v1.Host: removed"
		entry        = allowListPath + ": entry 1 "
	)
	changes := goAPIChanges("Ignoring internal package a/internal/b\n- " + incomparable + "\n- " + removed + "\n- ./test/web.Port: removed\n")
	for list, want := range map[string][]string{
		"# Nothing is allowed.":                               {incomparable, removed},
		"[{reason: Why., changes: ['" + incomparable + "']}]": {removed},
		"[{changes: ['" + incomparable + "']}]":               {entry + "has no reason", removed},
		"[{reason: Why.}]":                                    {entry + "lists no change", incomparable, removed},
		"[{reason: Why., changes: [./api/v1.Port]}]":          {entry + "lists a change that was not made: ./api/v1.Port", incomparable, removed},
		"[{reason: Why., changes: ['" + removed + "']}]":      {entry + "lists a change that cannot be allowed: " + removed, incomparable},
	} {
		allowed, err := readAllowList(filepath.Join(treeWith(t, "allowed.yaml", list), "allowed.yaml"))
		if diff := cmp.Diff(want, allowed.problems(changes)); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", list, err, diff)
		}
	}
}

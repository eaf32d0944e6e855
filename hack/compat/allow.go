package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// allowList holds the changes since the release that were made on purpose.
type allowList []allowance

type allowance struct {
	// Reason says why the changes break no user.
	Reason string `json:"reason"`
	// Changes are quoted in full, as this command prints them.
	Changes []string `json:"changes"`
}

func readAllowList(path string) (list allowList, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if err := yaml.UnmarshalStrict(data, &list); err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	return list, nil
}

// problems returns the faults of the list itself, and then the changes that it does not allow.
func (list allowList) problems(changes []change) (problems []string) {
	var listed []string
	for i, entry := range list {
		fault := func(what string) {
			problems = append(problems, fmt.Sprintf("%s: entry %d %s", allowListPath, i+1, what))
		}
		if strings.TrimSpace(entry.Reason) == "" {
			fault("has no reason")
		}
		if len(entry.Changes) == 0 {
			fault("lists no change")
		}
		for _, text := range entry.Changes {
			switch at := slices.IndexFunc(changes, func(c change) bool { return c.text == text }); {
			case at < 0:
				fault("lists a change that was not made: " + text)
			case !changes[at].allowable:
				fault("lists a change that cannot be allowed: " + text)
			}
		}
		listed = append(listed, entry.Changes...)
	}
	for _, c := range changes {
		if !slices.Contains(listed, c.text) {
			problems = append(problems, c.text)
		}
	}
	return problems
}

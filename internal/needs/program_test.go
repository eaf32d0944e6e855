package needs

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// printVariable makes the test binary stand in for a program that prints its version.
const printVariable = "SETTLE_TEST_PRINT"

func TestMain(m *testing.M) {
	if text := os.Getenv(printVariable); text != "" {
		fmt.Println(text)
		return
	}
	m.Run()
}

func TestOldProgramsAndWrappersAreUnsuitable(t *testing.T) {
	self, err := os.ReadFile(os.Args[0])
	if err != nil {
		t.Fatal(err)
	}
	binary := func(path string) error { return os.WriteFile(path, self, 0o700) }
	link := func(path string) error { return os.Symlink(os.Args[0], path) }
	script := func(path string) error { return os.WriteFile(path, []byte("#!/bin/sh\necho $"+printVariable), 0o700) }
	for _, tc := range []struct {
		name         string
		install      func(path string) error
		prints, want string
	}{
		{"kubectl", binary, "Client Version: v1.37.2", "<nil>"},
		{"kubectl", binary, "Client Version: v1.9.0", "need at least 1.34"},
		{"kubectl", binary, "Client Version: v1.37.2-dispatcher", "stock build"},
		{"kubectl", script, "Client Version: v1.37.2", "is a wrapper"},
		{"helm", link, "v4.2.0+g3e5ed4b", "is a wrapper"},
		{"helm", binary, "v3.19.0+g3d8990f", "need at least 4.0"},
		{"redis-server", link, "Redis server v=7.0.15 sha=0", "<nil>"},
		{"redis-server", link, "Redis server v=6.2.0 sha=0", "need at least 7.0"},
		{"postgres", script, "postgres (PostgreSQL) 12.22", "need at least 13.0"},
	} {
		t.Setenv(printVariable, tc.prints)
		path := filepath.Join(t.TempDir(), tc.name)
		if err := tc.install(path); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(Suitable(path)); !strings.Contains(got, tc.want) {
			t.Errorf("a %s that prints %q: got %s, want %s", tc.name, tc.prints, got, tc.want)
		}
	}
}

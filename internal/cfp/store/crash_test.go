package store_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"sync"
	"testing"

	"github.com/settle-k8s/settle/internal/cfp/cfptest"
	"github.com/settle-k8s/settle/internal/cfp/server"
)

// serveVariable turns the test binary into a server on the database that it names.
const serveVariable = "SETTLE_TEST_CFP_DATABASE"

func serveUntilKilled(database string) {
	s, err := server.Start(context.Background(), server.Options{Listen: "127.0.0.1:0", Database: database})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(s.URL)
	_, _ = io.Copy(io.Discard, os.Stdin) // It ends if the test dies first.
	os.Exit(1)
}

func TestAcknowledgedWritesSurviveKill9(t *testing.T) {
	const writers, killAfter = 32, 400
	eachDatabase(t, func(t *testing.T, database string) {
		child := exec.CommandContext(t.Context(), os.Args[0])
		child.Env, child.Stderr = append(os.Environ(), serveVariable+"="+database), os.Stderr
		stdout, err := child.StdoutPipe()
		must(t, err)
		_, err = child.StdinPipe()
		must(t, err)
		must(t, child.Start())
		var url string
		_, err = fmt.Fscanln(stdout, &url)
		must(t, err)
		client := cfptest.Client(t, url)
		_, err = client.Speakers.Create(t.Context(), speaker("s"))
		must(t, err)

		var mu sync.Mutex
		var acknowledged []string
		var wg sync.WaitGroup
		for writer := range writers {
			wg.Go(func() {
				for i := range killAfter {
					id := fmt.Sprintf("%d-%d", writer, i)
					if _, err := client.Proposals.Create(t.Context(), draft(id, "s")); err != nil {
						return
					}
					mu.Lock()
					if acknowledged = append(acknowledged, id); len(acknowledged) == killAfter {
						_ = child.Process.Kill() // Checked below.
					}
					mu.Unlock()
				}
			})
		}
		wg.Wait()
		if len(acknowledged) < killAfter {
			t.Fatalf("the writers failed after %d writes, before the kill", len(acknowledged))
		}
		if err := child.Wait(); err == nil || err.Error() != "signal: killed" {
			t.Fatalf("the server ended with %v", err)
		}

		s := open(t, database)
		for _, id := range acknowledged {
			if _, err := s.Proposal(t.Context(), id); err != nil {
				t.Error(err)
			}
		}
	})
}

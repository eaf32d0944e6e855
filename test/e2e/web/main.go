// Command web is the app of the end-to-end tests, and their client.
//
// With no argument it serves its version and $GREETING on port 8080. It is slow to
// start and does not drain on SIGTERM, so only the rendered probe and preStop hook
// keep requests from being dropped.
//
// With a URL it sends requests there until it is sent SIGTERM, or for ten minutes.
// It prints each reply that it sees for the first time, each failure after the
// first reply, and a running count.
//
// With "neighbour" and a URL it needs a sidecar at that URL: it fails unless that answers
// at once. With $LINGER set it then waits for SIGTERM, and asks again three seconds later.
package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"
)

var version = "1" // set by the linker

func main() {
	if len(os.Args) > 2 {
		needNeighbour(os.Args[2])
		return
	}
	if len(os.Args) > 1 {
		load(os.Args[1])
		return
	}
	time.Sleep(time.Second)
	log.Fatal(http.ListenAndServe(":8080", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, version, os.Getenv("GREETING"))
	})))
}

func needNeighbour(url string) {
	ask := func(when string) {
		if _, err := get(http.DefaultClient, url); err != nil {
			log.Fatalf("no sidecar %s: %v", when, err)
		}
		fmt.Println("the sidecar answers", when)
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	if ask("at the start"); os.Getenv("LINGER") != "" {
		<-stop
		time.Sleep(3 * time.Second)
		ask("at the end")
	}
}

func load(url string) {
	client := &http.Client{Timeout: 20 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	seen := map[string]bool{}
	for sent, end := 1, time.Now().Add(10*time.Minute); time.Now().Before(end); sent++ {
		switch reply, err := get(client, url); {
		case err != nil && len(seen) > 0:
			fmt.Println("failed:", err)
		case err == nil && !seen[reply]:
			seen[reply] = true
			fmt.Println("reply:", reply)
		}
		if sent%50 == 0 {
			fmt.Println("sent:", sent)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

func get(client *http.Client, url string) (string, error) {
	response, err := client.Get(url)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

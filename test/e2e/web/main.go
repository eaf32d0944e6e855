// Command web is the app of the end-to-end tests, and their client.
//
// With no argument it serves its version and $GREETING on port 8080. It is slow to
// start and does not drain on SIGTERM, so only the rendered probe and preStop hook
// keep requests from being dropped.
//
// With a URL it sends requests there until it is sent SIGTERM, or for ten minutes.
// It prints each reply that it sees for the first time, each failure after the
// first reply, and a running count.
package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"time"
)

var version = "1" // set by the linker

func main() {
	if len(os.Args) > 1 {
		load(os.Args[1])
		return
	}
	time.Sleep(time.Second)
	log.Fatal(http.ListenAndServe(":8080", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, version, os.Getenv("GREETING"))
	})))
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

package operator

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

func TestOnlyAWatchWaitsOutAnOutage(t *testing.T) {
	for query, want := range map[string]int{"?watch=true": http.StatusOK, "": http.StatusServiceUnavailable} {
		var calls atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			switch calls.Add(1) {
			case 1:
				w.WriteHeader(http.StatusServiceUnavailable)
			case 2, 3:
				panic(http.ErrAbortHandler)
			}
		}))
		response, err := (&http.Client{Transport: patientWatches{server.Client().Transport, time.Millisecond}}).Get(server.URL + query)
		if err != nil {
			t.Fatal(err)
		}
		if response.Body.Close(); response.StatusCode != want {
			t.Errorf("%q: status %d, want %d", query, response.StatusCode, want)
		}
		server.Close()
	}
}

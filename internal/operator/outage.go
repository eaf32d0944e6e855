package operator

import (
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// patientWatches makes a watch wait for an API server that is away. If it failed,
// client-go would back off for up to a minute, and a standby that got the lease
// after an outage would act on an old cache for that long.
type patientWatches struct {
	next  http.RoundTripper
	pause time.Duration
}

func (p patientWatches) RoundTrip(r *http.Request) (*http.Response, error) {
	for told := false; ; told = true {
		response, err := p.next.RoundTrip(r)
		away := err != nil || response.StatusCode == http.StatusBadGateway || response.StatusCode == http.StatusServiceUnavailable
		if !away || r.URL.Query().Get("watch") != "true" || r.Context().Err() != nil {
			return response, err
		}
		if err == nil {
			response.Body.Close()
		}
		if !told {
			log.FromContext(r.Context()).Info("Waiting for the API server", "watch", r.URL.Path, "cause", err)
		}
		select {
		case <-r.Context().Done():
			return nil, r.Context().Err()
		case <-time.After(wait.Jitter(p.pause, 1)):
		}
	}
}

package operator_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	talksv1 "github.com/settle-k8s/settle/api/talks/v1"
)

func TestAHungCFPHoldsUpNoOtherKind(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.options.Workers, r.options.CFPTimeout = 2, time.Hour
	r.cfp.Inject(func(_ http.ResponseWriter, req *http.Request, _ http.Handler) { <-req.Context().Done() })
	r.start()
	for i := range 2 * r.options.Workers {
		r.Create(&talksv1.Speaker{ObjectMeta: named(fmt.Sprint("s", i)), Spec: talksv1.SpeakerSpec{Name: "Example Speaker", Email: "speaker@example.com"}})
	}
	r.Eventually(func() error {
		if n := r.cfp.Count(); n < r.options.Workers {
			return fmt.Errorf("only %d workers hang", n)
		}
		return nil
	})
	app, set := parents()[0], parents()[1]
	r.Create(append(references(), app, set)...)
	r.WaitReady(app)
	r.WaitReady(set)
}

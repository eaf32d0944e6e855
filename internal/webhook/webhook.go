// Package webhook is the operator's admission: it holds Pods to the rules of an AppClass, and warns
// of what is wrong with a MyApp. config/webhook says which requests reach it.
package webhook

import (
	"context"
	"net/http"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// Handlers returns the webhooks by path. Classes come from cached, and all else from live:
// what a user applied a moment ago must not read as missing.
func Handlers(cached, live client.Reader) map[string]http.Handler {
	r := readers{cached, live}
	return map[string]http.Handler{"/validate-pod": review(r.reviewPod), "/validate-myapp": review(r.reviewApp)}
}

type readers struct{ cached, live client.Reader }

// review is a webhook whose error means that it could not decide. An error inside an AdmissionReview
// would refuse the request; an HTTP error leaves the choice to the failurePolicy.
type review func(context.Context, admission.Request) (admission.Response, error)

func (decide review) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	(&admission.Webhook{
		RecoverPanic: new(false), // That would refuse the request too. net/http drops the connection.
		Handler: admission.HandlerFunc(func(ctx context.Context, req admission.Request) admission.Response {
			response, err := decide(ctx, req)
			if err != nil {
				log.FromContext(ctx).Error(err, "Cannot decide on a request")
				w.WriteHeader(http.StatusServiceUnavailable)
				return admission.Errored(http.StatusServiceUnavailable, err)
			}
			return response
		}),
	}).ServeHTTP(w, r)
}

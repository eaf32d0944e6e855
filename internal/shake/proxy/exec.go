package proxy

import (
	"context"
	"fmt"
	"io"
	"net/http"

	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authenticationclient "k8s.io/client-go/kubernetes/typed/authentication/v1"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"
	"k8s.io/cri-streaming/pkg/streaming/remotecommand"
	"k8s.io/streaming/pkg/httpstream"
)

// Exec is a command that the controller runs in a container.
type Exec struct {
	// Container is empty if the controller names none.
	Namespace, Pod, Container string
	Command                   []string
	// A stream that the controller did not ask for is nil.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// OnExec sets the function that stands in for the containers. Its context ends when the controller hangs up or
// the proxy is closed. Without one, every exec succeeds with no output.
func (p *Proxy) OnExec(handler func(ctx context.Context, e Exec) (exitCode int)) {
	p.locked(func() { p.onExec = handler })
}

func (p *Proxy) exec(w http.ResponseWriter, r *http.Request, request Request) {
	defer p.busy()()
	query := r.URL.Query()
	streams := remotecommand.Options{Stdin: isSet(query, "stdin"), Stdout: isSet(query, "stdout"), TTY: isSet(query, "tty")}
	streams.Stderr = isSet(query, "stderr") && !streams.TTY // A terminal has one stream for both.
	refusal := p.authorizeExec(r, request)
	if refusal.code == 0 && (!httpstream.IsUpgradeRequest(r) || r.ProtoMajor != 1) {
		refusal = failure(http.StatusBadRequest, "Upgrade request required")
	}
	if refusal.code != 0 {
		p.record(request.withReply(refusal))
		refusal.writeTo(w)
		return
	}

	upgrade := p.newUpgrade(w)
	defer upgrade.cancel()
	serveStreams(upgrade, r.WithContext(upgrade.ctx), streams, func(stdin io.Reader, stdout, stderr io.Writer) (exitCode int) {
		e := Exec{Namespace: request.Namespace, Pod: request.Name, Container: query.Get("container"), Command: query["command"]}
		if streams.Stdin {
			e.Stdin = stdin
			// Input that nobody reads would block the connection.
			defer func() { go func() { _, _ = io.Copy(io.Discard, stdin) }() }()
		}
		if streams.Stdout {
			e.Stdout = stdout
		}
		if streams.Stderr {
			e.Stderr = stderr
		}
		var handler func(context.Context, Exec) int
		if p.locked(func() { handler = p.onExec }); handler != nil {
			exitCode = handler(upgrade.ctx, e)
		}
		request.Code = http.StatusOK
		p.record(request)
		return exitCode
	})
}

// authorizeExec returns the answer with which the API server would refuse the exec, or else the zero response.
func (p *Proxy) authorizeExec(r *http.Request, request Request) response {
	config, client := &rest.Config{Host: p.upstream.String()}, &http.Client{Transport: p.transport}
	authorization, err := authorizationclient.NewForConfigAndClient(config, client)
	if err != nil {
		return failure(http.StatusBadGateway, err.Error())
	}
	authentication, err := authenticationclient.NewForConfigAndClient(config, client)
	if err != nil {
		return failure(http.StatusBadGateway, err.Error())
	}
	verbs := []string{"create"}
	if r.Method == http.MethodGet { // The API server asks for both verbs when an exec opens as a WebSocket.
		verbs = []string{"get", "create"}
	}
	for _, request.Verb = range verbs {
		p.recordUse(request)
		review, err := authorization.SelfSubjectAccessReviews().Create(r.Context(), &authorizationv1.SelfSubjectAccessReview{
			Spec: authorizationv1.SelfSubjectAccessReviewSpec{ResourceAttributes: &authorizationv1.ResourceAttributes{
				Verb: request.Verb, Version: "v1", Resource: "pods", Subresource: "exec", Namespace: request.Namespace, Name: request.Name,
			}},
		}, metav1.CreateOptions{})
		if err != nil {
			return failure(http.StatusBadGateway, "asking whether the controller may exec: "+err.Error())
		}
		if review.Status.Allowed {
			continue
		}
		self, err := authentication.SelfSubjectReviews().Create(r.Context(), &authenticationv1.SelfSubjectReview{}, metav1.CreateOptions{})
		if err != nil {
			return failure(http.StatusBadGateway, "asking for the controller's user name: "+err.Error())
		}
		return p.recordAccess(request, failure(http.StatusForbidden, fmt.Sprintf(
			`pods %q is forbidden: User %q cannot %s resource "pods/exec" in API group "" in the namespace %q`,
			request.Name, self.Status.UserInfo.Username, request.Verb, request.Namespace)))
	}
	return response{}
}

package proxy

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"
	apirequest "k8s.io/apiserver/pkg/endpoints/request"
)

// LeaderAnnotation marks the ConfigMaps and Endpoints that older clients use in place of a Lease.
const LeaderAnnotation = "control-plane.alpha.kubernetes.io/leader"

// Request is a request for objects, or else a note.
type Request struct {
	// Verb is as in RBAC, or "apply".
	Verb            string
	Resource        schema.GroupVersionResource
	Subresource     string
	Namespace, Name string
	// Code and Message are the server's answer. Message is set only for an error.
	Code    int
	Message string
	// Idle marks a write that left the object as the controller's previous write of it did.
	Idle bool

	Note string
	// At is the time since the proxy started.
	At time.Duration
}

// Target names the resource as kubectl does, with any subresource: deployments.apps/status.
func (r Request) Target() string {
	return path.Join(r.Resource.GroupResource().String(), r.Subresource)
}

// Succeeded reports whether the server accepted the request.
func (r Request) Succeeded() bool { return r.Code/100 == 2 }

func (r Request) String() string {
	if r.Note != "" {
		return "-- " + r.Note
	}
	return strings.TrimSpace(fmt.Sprintf("%s %s %s: %d %s", r.Verb, r.Target(), path.Join(r.Namespace, r.Name), r.Code, r.Message))
}

var paths = apirequest.RequestInfoFactory{APIPrefixes: sets.NewString("api", "apis"), GrouplessAPIPrefixes: sets.NewString("api")}

// Parse reads a request as the API server does. It returns the zero Request for one that is not about objects,
// such as discovery.
func Parse(r *http.Request) Request {
	info, err := paths.NewRequestInfo(r)
	if err != nil || !info.IsResourceRequest {
		return Request{}
	}
	request := Request{
		Verb: info.Verb, Subresource: info.Subresource, Namespace: info.Namespace, Name: info.Name,
		Resource: schema.GroupVersionResource{Group: info.APIGroup, Version: info.APIVersion, Resource: info.Resource},
	}
	if info.APIGroup == "" && info.Resource == "namespaces" {
		request.Namespace = ""
	}
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/apply-patch") {
		request.Verb = "apply"
	}
	return request
}

func (r Request) isRead() bool { return r.Verb == "get" || r.Verb == "list" || r.Verb == "watch" }

// isBackground reports whether a settled controller also sends such requests, or whether they store nothing.
func (r Request) isBackground() bool {
	return r.Subresource == "token" || r.Resource.Group == "" && r.Resource.Resource == "events" ||
		slices.Contains([]string{"events.k8s.io", "coordination.k8s.io", "authentication.k8s.io", "authorization.k8s.io"}, r.Resource.Group)
}

// withReply adds the outcome, and the name of a created object. The request's body may be protobuf; the reply is JSON.
func (r Request) withReply(reply response) Request {
	var body struct {
		Metadata struct{ Name string }
		Message  string
	}
	_ = json.Unmarshal(reply.body, &body) // Without these the trace is only less detailed.
	r.Code, r.Name = reply.code, cmp.Or(r.Name, body.Metadata.Name)
	if !r.Succeeded() {
		r.Message = body.Message
	}
	return r
}

// digest stands for the part of the replied object that the request may have changed.
func (r Request) digest(reply response) [sha256.Size]byte {
	var obj map[string]any
	_ = json.Unmarshal(reply.body, &obj) // Replies that are no objects count as equal.
	unstructured.RemoveNestedField(obj, "metadata", "resourceVersion")
	unstructured.RemoveNestedField(obj, "metadata", "managedFields")
	if r.Subresource == "status" {
		obj = map[string]any{"status": obj["status"]}
	} else {
		delete(obj, "status")
	}
	return sha256.Sum256(fmt.Append(nil, obj))
}

// withoutBinary rewrites an Accept header so that the answer is JSON, in the same shape (such as metadata only).
func withoutBinary(accept string) string {
	return cmp.Or(binaryTypes.Replace(accept), "application/json")
}

var binaryTypes = strings.NewReplacer(
	"application/vnd.kubernetes.protobuf", "application/json",
	"application/cbor-seq", "application/json",
	"application/cbor", "application/json",
)

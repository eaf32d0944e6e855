package kube

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
)

// discovered returns the kinds of a server on which the API down.example.com/v1 is unavailable.
func discovered(t *testing.T) Kinds {
	const gadgets = `{"resources": [{"name": "gadgets", "singularName": "gadget", "kind": "Gizmo", "shortNames": ["gd"]}]}`
	pages := map[string]string{
		"/api":    `{"versions": ["v1"]}`,
		"/api/v1": `{"groupVersion": "v1", "resources": [{"name": "services", "singularName": "service", "kind": "Service", "shortNames": ["svc"]}]}`,
		"/apis": `{"groups": [
			{"name": "example.com", "preferredVersion": {"groupVersion": "example.com/v2", "version": "v2"},
			 "versions": [{"groupVersion": "example.com/v1", "version": "v1"}, {"groupVersion": "example.com/v2", "version": "v2"}]},
			{"name": "down.example.com", "versions": [{"groupVersion": "down.example.com/v1", "version": "v1"}]}]}`,
		"/apis/example.com/v1": gadgets,
		"/apis/example.com/v2": gadgets,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if pages[r.URL.Path] == "" {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = w.Write([]byte(pages[r.URL.Path]))
	}))
	defer server.Close() // A lookup must need no further request.
	c, err := Connect(t.Context(), &rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	return c.Kinds
}

func TestKindsAreNamedAsInKubectl(t *testing.T) {
	t.Parallel()
	kinds := discovered(t)
	for typed, want := range map[string]string{
		"svc": "v1", "Service": "v1", "services.v1.": "v1",
		"gd": "example.com/v2", "gadget": "example.com/v2", "Gizmo": "example.com/v2", "gizmo.example.com": "example.com/v2",
		"gadgets.example": "example.com/v2", "gd.example": "example.com/v2", "gadgets.example.com": "example.com/v2",
		"gadgets.v1.example.com": "example.com/v1", "gd.v1.example.com": "example.com/v1",
		"": "", ".example.com": "", "gadgets.v3.example.com": "", "gadgets.other": "", "servicelists": "",
	} {
		if kind, err := kinds.Named(typed); kind.GroupVersion().String() != want || (err != nil) != (want == "") {
			t.Errorf("Named(%q) = %v, %v; want a kind in %q", typed, kind.GroupVersionKind, err, want)
		}
	}
}

func TestAKindOfAnUnavailableAPIIsNotTakenForAbsent(t *testing.T) {
	t.Parallel()
	kinds := discovered(t)
	for group, absent := range map[string]bool{"down.example.com": false, "example.com": true} {
		if _, err := kinds.RESTMapping(schema.GroupKind{Group: group, Kind: "Thing"}, "v1"); err == nil || meta.IsNoMatchError(err) != absent {
			t.Errorf("in %s: got %v", group, err)
		}
	}
}

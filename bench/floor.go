package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/rest"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	"github.com/settle-k8s/settle/internal/controller/myapp/render"
)

// runFloor makes only the writes that cannot be avoided, in their cheapest form: it creates each child as protobuf,
// and replaces each status once. The requests are encoded beforehand, and the replies are not decoded.
func runFloor(ctx context.Context, n int) float64 {
	r := newRig(ctx, false, true)
	defer r.stop()
	r.applyApps(n, "web:0")
	var list v1.MyAppList
	must(r.client.List(ctx, &list))
	writes := make([][]*http.Request, n)
	for i := range list.Items {
		writes[i] = r.writesFor(&list.Items[i])
	}
	config := rest.CopyConfig(r.account)
	config.DisableCompression = true
	server := get(rest.HTTPClientFor(config))
	return r.timeNewApps(n, func() {
		each(n, func(i int) error {
			for _, write := range writes[i] {
				response := get(server.Do(write))
				get(io.Copy(io.Discard, response.Body))
				if must(response.Body.Close()); response.StatusCode > http.StatusCreated {
					return fmt.Errorf("%s %s: %s", write.Method, write.URL.Path, response.Status)
				}
			}
			return nil
		})
	})
}

func (r *rig) writesFor(app *v1.MyApp) (writes []*http.Request) {
	add := func(method string, obj runtime.Object, suffix, contentType string, encode func(runtime.Object) ([]byte, error)) {
		kind := get(r.client.GroupVersionKindFor(obj))
		obj.GetObjectKind().SetGroupVersionKind(kind)
		root, resource := "apis", get(r.client.RESTMapper().RESTMapping(kind.GroupKind())).Resource.Resource
		if kind.Group == "" {
			root = "api"
		}
		url := fmt.Sprintf("%s/%s/%s/namespaces/%s/%s%s?fieldValidation=Ignore", strings.TrimSuffix(r.account.Host, "/"), root, kind.GroupVersion(), namespace, resource, suffix)
		write := get(http.NewRequestWithContext(r.ctx, method, url, strings.NewReader(string(get(encode(obj))))))
		write.Header = http.Header{"Content-Type": {contentType}, "Accept": {contentType}}
		writes = append(writes, write)
	}
	for _, child := range get(render.New(app, v1.Settings{})).Children(render.Surroundings{}).All() {
		child.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(app, appKind)})
		add(http.MethodPost, child, "", runtime.ContentTypeProtobuf, func(obj runtime.Object) ([]byte, error) {
			return runtime.Encode(protobuf.NewSerializer(r.client.Scheme(), r.client.Scheme()), obj)
		})
	}
	setStatus(app, &appsv1.Deployment{})
	app.ManagedFields = nil
	add(http.MethodPut, app, "/"+app.Name+"/status", runtime.ContentTypeJSON, func(obj runtime.Object) ([]byte, error) { return json.Marshal(obj) })
	return writes
}

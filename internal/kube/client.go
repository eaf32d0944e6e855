package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"time"

	"github.com/go-logr/logr"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	pageSize       = 500
	maxResumes     = 3
	requestTimeout = time.Minute
)

// Client is a connection to one cluster. Apart from Discover, it is safe for concurrent use.
type Client struct {
	Kinds Kinds
	// Objects reads and writes whole objects, typed or unstructured. Kinds is its RESTMapper.
	Objects  client.Client
	Typed    *kubernetes.Clientset
	Dynamic  dynamic.Interface
	Metadata metadata.Interface

	config   *rest.Config
	scheme   *runtime.Scheme
	expected sync.Map // the health.Expectation of each GroupVersionKind
}

// Connect returns a client that knows the cluster's kinds. It has Go types for the built-in kinds,
// and for those that addToScheme registers.
func Connect(ctx context.Context, config *rest.Config, addToScheme ...func(*runtime.Scheme) error) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS = -1 // Callers limit their concurrency, and the API server has priority and fairness.
	config.WarningHandlerWithContext = warningsByContext{}
	c := &Client{config: config, scheme: runtime.NewScheme()}
	types := append(runtime.SchemeBuilder{scheme.AddToScheme}, addToScheme...)
	err := types.AddToScheme(c.scheme)
	if err != nil {
		return nil, err
	}
	if c.Typed, err = kubernetes.NewForConfig(config); err != nil {
		return nil, err
	}
	if c.Dynamic, err = dynamic.NewForConfig(config); err != nil {
		return nil, err
	}
	if c.Metadata, err = metadata.NewForConfig(config); err != nil {
		return nil, err
	}
	return c, c.Discover(ctx)
}

type warningsByContext struct{}

// WithWarnings returns a context whose requests pass the server's warnings to handle. Other requests
// drop them, because a command that lists every kind would get a warning for every deprecated one.
func WithWarnings(ctx context.Context, handle func(message string)) context.Context {
	return context.WithValue(ctx, warningsByContext{}, handle)
}

func (w warningsByContext) HandleWarningHeaderWithContext(ctx context.Context, _ int, _, message string) {
	if handle, ok := ctx.Value(w).(func(string)); ok {
		handle(message)
	}
}

// Discover reads the cluster's kinds again.
func (c *Client) Discover(ctx context.Context) error {
	kinds, err := discover(ctx, c.Typed.DiscoveryClient)
	if err != nil {
		return fmt.Errorf("cannot reach the cluster (check --kubeconfig and --context): %w", err)
	}
	c.Kinds = kinds
	c.expected.Clear()
	// A client remembers the resource of each kind that it has used, so it is replaced too.
	c.Objects, err = client.New(c.config, client.Options{Scheme: c.scheme, Mapper: kinds, Log: logr.FromSlogHandler(slog.DiscardHandler)})
	return err
}

// Get returns one object. Of a kind with no status, such as Secret, it fetches only the metadata.
func (c *Client) Get(ctx context.Context, kind Kind, namespace, name string) (*unstructured.Unstructured, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	namespace = kind.Scope(namespace)
	if !kind.metadataOnly() {
		return c.Dynamic.Resource(kind.GroupVersionResource()).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	}
	partial, err := c.Metadata.Resource(kind.GroupVersionResource()).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return fromMetadata(kind, partial), nil
}

// List returns the whole objects of a kind in a namespace, or in all namespaces if that is empty.
func List(ctx context.Context, c client.Reader, kind schema.GroupVersionKind, namespace string, options ...client.ListOption) ([]*unstructured.Unstructured, error) {
	var list unstructured.UnstructuredList
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	err := c.List(ctx, &list, append(options, client.InNamespace(namespace))...)
	var objects []*unstructured.Unstructured
	for i := range list.Items {
		objects = append(objects, &list.Items[i])
	}
	return objects, err
}

// Depth is how much of each object a list needs.
type Depth int

// The depths, each with all that the one before has.
const (
	Metadata Depth = iota
	Status         // with spec.suspend and spec.paused of a custom kind
	Spec
)

// Query is a list of one kind. An empty namespace means all.
type Query struct {
	Kind      Kind
	Namespace string
	Selector  string
	Depth     Depth
}

// ErrCutShort is wrapped by the error of a list that the API server did not finish, or throttled.
var ErrCutShort = errors.New("the list is incomplete")

// Each calls visit with every object, holding one page in memory at a time.
func (c *Client) Each(ctx context.Context, q Query, visit func(*unstructured.Unstructured)) error {
	page := c.fullPage
	if q.Depth == Metadata || q.Kind.metadataOnly() {
		page = c.metadataPage
	}
	for token, resumed := "", 0; ; {
		pageCtx, cancel := context.WithTimeout(ctx, requestTimeout)
		next, err := page(pageCtx, q, token, visit)
		cancel()
		// When a continue token has expired, the API server offers a new one that resumes at the same object.
		if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsResourceExpired(err) && status.ErrStatus.Continue != "" && resumed < maxResumes {
			token, resumed = status.ErrStatus.Continue, resumed+1
			continue
		}
		if err != nil && (token != "" || apierrors.IsTooManyRequests(err) || apierrors.IsResourceExpired(err) || apierrors.IsGone(err)) {
			return fmt.Errorf("%w: %w", ErrCutShort, err)
		}
		if token = next; err != nil || token == "" {
			return err
		}
	}
}

func (c *Client) metadataPage(ctx context.Context, q Query, token string, visit func(*unstructured.Unstructured)) (string, error) {
	list, err := c.Metadata.Resource(q.Kind.GroupVersionResource()).Namespace(q.Namespace).
		List(ctx, metav1.ListOptions{LabelSelector: q.Selector, Limit: pageSize, Continue: token})
	if err != nil {
		return "", err
	}
	for i := range list.Items {
		visit(fromMetadata(q.Kind, &list.Items[i]))
	}
	return list.Continue, nil
}

// fullPage builds maps only of the parts that are asked for, which is most of the cost of a list.
func (c *Client) fullPage(ctx context.Context, q Query, token string, visit func(*unstructured.Unstructured)) (string, error) {
	prefix := "/apis"
	if q.Kind.Group == "" {
		prefix = "/api"
	}
	request := c.Typed.Discovery().RESTClient().Get().AbsPath(prefix, q.Kind.Group, q.Kind.Version).
		NamespaceIfScoped(q.Namespace, q.Namespace != "").Resource(q.Kind.Resource).
		SetHeader("Accept", "application/json").MaxRetries(3).
		Param("limit", strconv.Itoa(pageSize)).Param("continue", token).Param("labelSelector", q.Selector)
	result := request.Do(ctx)
	if err := result.Error(); err != nil {
		return "", err
	}
	body, _ := result.Raw()
	var list struct {
		Metadata metav1.ListMeta `json:"metadata"`
		Items    []struct {
			Metadata struct {
				metav1.ObjectMeta `json:",inline"`
				ManagedFields     skipped `json:"managedFields"`
			} `json:"metadata"`
			Spec   json.RawMessage `json:"spec"`
			Status any             `json:"status"`
		} `json:"items"`
	}
	if err := utiljson.Unmarshal(body, &list); err != nil {
		return "", err
	}
	custom := !scheme.Scheme.Recognizes(q.Kind.GroupVersionKind)
	for i := range list.Items {
		item := &list.Items[i]
		u := fromMetadata(q.Kind, &metav1.PartialObjectMetadata{ObjectMeta: item.Metadata.ObjectMeta})
		u.Object["status"] = item.Status
		if q.Depth == Spec && item.Spec != nil {
			var spec any
			if err := utiljson.Unmarshal(item.Spec, &spec); err != nil {
				return "", err
			}
			u.Object["spec"] = spec
		} else if custom {
			u.Object["spec"] = pauseFields(item.Spec)
		}
		visit(u)
	}
	return list.Metadata.Continue, nil
}

func pauseFields(spec json.RawMessage) map[string]any {
	var fields struct {
		Suspend any `json:"suspend"`
		Paused  any `json:"paused"`
	}
	_ = utiljson.Unmarshal(spec, &fields) // A spec that is absent, or not a map, pauses nothing.
	return map[string]any{"suspend": fields.Suspend, "paused": fields.Paused}
}

type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }

func fromMetadata(kind Kind, m *metav1.PartialObjectMetadata) *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(kind.GroupVersionKind)
	u.SetName(m.Name)
	u.SetNamespace(m.Namespace)
	u.SetUID(m.UID)
	u.SetGeneration(m.Generation)
	u.SetResourceVersion(m.ResourceVersion)
	u.SetDeletionTimestamp(m.DeletionTimestamp)
	u.SetLabels(m.Labels)
	u.SetFinalizers(m.Finalizers)
	u.SetOwnerReferences(m.OwnerReferences)
	if !kind.metadataOnly() { // A Secret's last-applied annotation holds its data.
		u.SetAnnotations(m.Annotations)
	}
	return u
}

// Informer returns an informer of unstructured objects, for one name if that is not empty. Its first
// list is never older than the call.
func (c *Client) Informer(kind Kind, namespace, name string) cache.SharedInformer {
	narrow := func(o metav1.ListOptions) metav1.ListOptions {
		if name != "" {
			o.FieldSelector = fields.OneTermEqualSelector("metadata.name", name).String()
		}
		return o
	}
	full := c.Dynamic.Resource(kind.GroupVersionResource()).Namespace(namespace)
	partial := c.Metadata.Resource(kind.GroupVersionResource()).Namespace(namespace)
	informer := cache.NewSharedInformer(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) {
			o.ResourceVersion = ""
			if kind.metadataOnly() {
				return partial.List(ctx, narrow(o))
			}
			return full.List(ctx, narrow(o))
		},
		WatchFuncWithContext: func(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) {
			if kind.metadataOnly() {
				return partial.Watch(ctx, narrow(o))
			}
			return full.Watch(ctx, narrow(o))
		},
	}, nil, 0)
	_ = informer.SetTransform(func(obj any) (any, error) { // It fails only if the informer has started.
		if m, ok := obj.(*metav1.PartialObjectMetadata); ok {
			return fromMetadata(kind, m), nil
		}
		if u, ok := obj.(*unstructured.Unstructured); ok {
			u.SetManagedFields(nil)
		}
		return obj, nil
	})
	return informer
}

// BindsLate returns a function that reports whether a storage class waits for a claim's first pod.
func (c *Client) BindsLate(ctx context.Context) func(class string) bool {
	var known sync.Map
	return func(name string) bool {
		if late, ok := known.Load(name); ok {
			return late.(bool)
		}
		class, err := c.Typed.StorageV1().StorageClasses().Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false
		}
		late := class.VolumeBindingMode != nil && *class.VolumeBindingMode == storagev1.VolumeBindingWaitForFirstConsumer
		known.Store(name, late)
		return late
	}
}

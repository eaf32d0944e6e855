package sim

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apiserver/pkg/endpoints/request"
	"k8s.io/apiserver/pkg/registry/rest"
	genericapiserver "k8s.io/apiserver/pkg/server"
	"k8s.io/client-go/informers"
	corev1listers "k8s.io/client-go/listers/core/v1"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	apiregistration "k8s.io/kube-aggregator/pkg/client/clientset_generated/clientset/typed/apiregistration/v1"
	"k8s.io/metrics/pkg/apis/metrics"
	"k8s.io/metrics/pkg/apis/metrics/install"
)

// ServeMetrics adds the pod metrics API to the API server. Every running container is idle.
func ServeMetrics(server *genericapiserver.GenericAPIServer, factory informers.SharedInformerFactory) error {
	const version = "v1beta1"
	scheme := runtime.NewScheme()
	install.Install(scheme)
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"})
	group := genericapiserver.NewDefaultAPIGroupInfo(metrics.GroupName, scheme, metav1.ParameterCodec, serializer.NewCodecFactory(scheme))
	group.PrioritizedVersions = []schema.GroupVersion{{Group: metrics.GroupName, Version: version}}
	group.VersionedResourcesStorageMap[version] = map[string]rest.Storage{"pods": &podMetrics{
		TableConvertor: rest.NewDefaultTableConvertor(metrics.Resource("pods")),
		pods:           factory.Core().V1().Pods().Lister(),
	}}
	if err := server.InstallAPIGroup(&group); err != nil {
		return err
	}
	// An APIService with no Service sends the aggregator to its own delegate.
	return server.AddPostStartHook("settle-metrics", func(ctx genericapiserver.PostStartHookContext) error {
		client, err := apiregistration.NewForConfig(ctx.LoopbackClientConfig)
		if err != nil {
			return err
		}
		_, err = client.APIServices().Create(ctx, &apiregistrationv1.APIService{
			ObjectMeta: metav1.ObjectMeta{Name: version + "." + metrics.GroupName},
			Spec:       apiregistrationv1.APIServiceSpec{Group: metrics.GroupName, Version: version, GroupPriorityMinimum: 100, VersionPriority: 100},
		}, metav1.CreateOptions{})
		if apierrors.IsAlreadyExists(err) {
			return nil
		}
		return err
	})
}

type podMetrics struct {
	rest.TableConvertor
	pods corev1listers.PodLister
}

func (*podMetrics) New() runtime.Object     { return &metrics.PodMetrics{} }
func (*podMetrics) NewList() runtime.Object { return &metrics.PodMetricsList{} }
func (*podMetrics) NamespaceScoped() bool   { return true }
func (*podMetrics) GetSingularName() string { return "" }
func (*podMetrics) Destroy()                {}

func (m *podMetrics) Get(ctx context.Context, name string, _ *metav1.GetOptions) (runtime.Object, error) {
	pod, err := m.pods.Pods(request.NamespaceValue(ctx)).Get(name)
	if err != nil || pod.Status.Phase != corev1.PodRunning {
		return nil, apierrors.NewNotFound(metrics.Resource("pods"), name)
	}
	return idle(pod), nil
}

func (m *podMetrics) List(ctx context.Context, options *internalversion.ListOptions) (runtime.Object, error) {
	selector := labels.Everything()
	if options != nil && options.LabelSelector != nil {
		selector = options.LabelSelector
	}
	pods, err := m.pods.Pods(request.NamespaceValue(ctx)).List(selector)
	list := &metrics.PodMetricsList{}
	for _, pod := range pods {
		if pod.Status.Phase == corev1.PodRunning {
			list.Items = append(list.Items, *idle(pod))
		}
	}
	return list, err
}

func idle(pod *corev1.Pod) *metrics.PodMetrics {
	usage := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("0"), corev1.ResourceMemory: resource.MustParse("1Mi")}
	m := &metrics.PodMetrics{
		ObjectMeta: metav1.ObjectMeta{Name: pod.Name, Namespace: pod.Namespace, Labels: pod.Labels},
		// A later sample than the pod's last change of readiness, or autoscalers would discard it.
		Timestamp: metav1.NewTime(time.Now().Add(time.Second)),
		Window:    metav1.Duration{Duration: time.Second},
	}
	for _, c := range pod.Spec.InitContainers {
		if isSidecar(c) {
			m.Containers = append(m.Containers, metrics.ContainerMetrics{Name: c.Name, Usage: usage})
		}
	}
	for _, c := range pod.Spec.Containers {
		m.Containers = append(m.Containers, metrics.ContainerMetrics{Name: c.Name, Usage: usage})
	}
	return m
}

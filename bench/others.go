package main

import (
	"context"
	"fmt"
	"net"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
	demov1alpha1 "github.com/settle-k8s/settle/api/demo/v1alpha1"
)

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: namespace, Name: name} }

// measureUnrelated compares the operator's memory before and after 20,000 objects that are none of its business.
func measureUnrelated(ctx context.Context, out *results) {
	r := newRig(ctx, false, true)
	defer r.stop()
	r.applyApps(sizes[0], "web:0")
	var p *process
	defer func() { p.stop() }()
	r.timeNewApps(sizes[0], func() { p = r.start(ours()) })
	// Until an app uses a ConfigMap and a Secret, the operator watches neither.
	must(r.client.Create(ctx, &v1.MyApp{ObjectMeta: named("user"), Spec: v1.MyAppSpec{Image: "web:0",
		Mounts: []v1.Mount{{Path: "/a", ConfigMap: "unrelated0"}, {Path: "/b", Secret: "unrelated1"}}}}))
	peaks := func() (samples []float64) {
		for range *rounds {
			p.stop()
			p = r.start(ours())
			<-p.synced
			p.rest()
			samples = append(samples, p.peakMiB())
		}
		return samples
	}
	before := peaks()
	p.stop()
	text := strings.Repeat("x", 10<<10)
	each(20000, func(i int) error {
		name := named(fmt.Sprint("unrelated", i))
		return r.client.Create(ctx, []client.Object{
			&corev1.ConfigMap{ObjectMeta: name, Data: map[string]string{"a": text}},
			&corev1.Secret{ObjectMeta: name, StringData: map[string]string{"a": text}},
			&corev1.Pod{ObjectMeta: name, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "a", Image: "a", Args: []string{text}}}}},
		}[i%3])
	})
	for i, after := range peaks() {
		out.add(after-before[i], "unrelated objects: more memory, MiB")
		out.add(after/before[i], "unrelated objects: memory with / without")
	}
}

// measurePodSet times 1,000 pods coming to exist, with the scheduler and the nodes at work.
func measurePodSet(ctx context.Context, out *results) {
	pods := new(int32(1000))
	labels := map[string]string{"app": "set"}
	template := corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "a", Image: "a"}}}}
	run := func(set client.Object) float64 {
		r := newRig(ctx, true, true)
		defer r.stop()
		p := r.start(ours("--controllers=podset"))
		defer p.stop()
		<-p.synced
		p.rest() // It also outlasts the API server's delay of a new CRD's first create.
		start := time.Now()
		must(r.client.Create(ctx, set))
		for r.count(corev1.SchemeGroupVersion.WithKind("Pod")) < int(*pods) {
			time.Sleep(100 * time.Millisecond)
		}
		return time.Since(start).Seconds()
	}
	for range *rounds {
		upstream := run(&appsv1.ReplicaSet{ObjectMeta: named("set"), Spec: appsv1.ReplicaSetSpec{Replicas: pods, Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: template}})
		out.add(upstream, "1,000 pods: ReplicaSet, s")
		out.add(run(&demov1alpha1.PodSet{ObjectMeta: named("set"), Spec: demov1alpha1.PodSetSpec{Replicas: pods, Template: &template}})/upstream, "1,000 pods: PodSet / ReplicaSet")
	}
}

// measureChurn keeps 50 apps, each with a ConfigMap. Every second it makes one with a new name, edits one and deletes the oldest.
func measureChurn(ctx context.Context, out *results) {
	r := newRig(ctx, false, true)
	defer r.stop()
	listener := get(net.Listen("tcp", "127.0.0.1:0"))
	must(listener.Close())
	p := r.start(ours("--metrics-bind-address", listener.Addr().String()))
	defer p.stop()
	<-p.synced
	// The operator signs its own certificate.
	endpoint := &rest.Config{Host: "https://" + listener.Addr().String(), BearerToken: r.account.BearerToken, TLSClientConfig: rest.TLSClientConfig{Insecure: true}}

	samples := map[string][]float64{}
	for i, end := 0, time.Now().Add(*churnFor); time.Now().Before(end); i++ {
		settings := func(i int) *corev1.ConfigMap { return &corev1.ConfigMap{ObjectMeta: named(appName(i))} }
		must(r.client.Create(ctx, settings(i)))
		must(r.client.Create(ctx, &v1.MyApp{ObjectMeta: named(appName(i)), Spec: v1.MyAppSpec{Image: "web:0", Port: 8080, Mounts: []v1.Mount{{Path: "/a", ConfigMap: appName(i)}}}}))
		if i >= 50 {
			edited := settings(i - 25)
			edited.Data = map[string]string{"a": "b"}
			must(r.client.Update(ctx, edited))
			must(r.client.Delete(ctx, &v1.MyApp{ObjectMeta: named(appName(i - 50))}))
			must(r.client.Delete(ctx, settings(i-50)))
		}
		if i >= 100 && i%5 == 0 {
			text := scrape(endpoint)
			samples["metric series"] = append(samples["metric series"], float64(strings.Count(text, "\n")-strings.Count(text, "\n#")))
			for name, metric := range map[string]string{"goroutines": "go_goroutines", "heap goal": "go_memstats_next_gc_bytes", "resident memory": "process_resident_memory_bytes"} {
				samples[name] = append(samples[name], metricValue(text, metric))
			}
		}
		time.Sleep(time.Second)
	}
	for _, name := range []string{"resident memory", "heap goal", "goroutines", "metric series"} {
		// The first quarter is left out: client-go keeps each event for some minutes.
		if s, q := samples[name], len(samples[name])/4; q > 0 {
			out.add(quantile(s[3*q:], 0.5)/quantile(s[q:2*q], 0.5), "churn: %s, last quarter / second", name)
		}
	}
}

package proxy_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/settle-k8s/settle/internal/shake/proxy"
)

func TestOnlyARewindRefusesStreamingLists(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config, passOn)
	version := f.add("a")
	for _, tc := range []struct {
		name     string
		begin    func(resource, version string) *proxy.Hold
		resource string
		refused  bool
	}{
		{"Hold", f.Hold, proxy.Everything, false},
		{"Rewind", f.Rewind, proxy.Everything, true},
		{"Rewind", f.Rewind, "configmaps", true},
		{"Rewind", f.Rewind, "secrets", false},
	} {
		hold := tc.begin(tc.resource, version)
		_, err := f.maps.Watch(f.ctx, metav1.ListOptions{
			SendInitialEvents: new(true), ResourceVersionMatch: metav1.ResourceVersionMatchNotOlderThan, AllowWatchBookmarks: true,
		})
		if tc.refused && !apierrors.IsInvalid(err) || !tc.refused && err != nil {
			t.Errorf("during %s(%q), a streaming list of configmaps returns %v", tc.name, tc.resource, err)
		}
		hold.Release()
	}
}

func TestListsDuringARewind(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config, passOn)
	first, second := f.add("a"), f.add("b")
	f.add("c")
	defer f.Rewind("configmaps", second).Release()
	for _, tc := range []struct {
		name          string
		options       metav1.ListOptions
		laterVersions string
		want          string
	}{
		{"of any age", metav1.ListOptions{ResourceVersion: "0", Limit: 1}, "", "ab"},
		{"of the present", metav1.ListOptions{Limit: 1}, "", "abc"},
		{"whose later pages allow any age", metav1.ListOptions{Limit: 1}, "0", "abc"},
		{"of an exact version", metav1.ListOptions{ResourceVersion: first, ResourceVersionMatch: metav1.ResourceVersionMatchExact, Limit: 1}, "", "a"},
	} {
		var got string
		for options, more := tc.options, true; more; {
			options.LabelSelector = ours
			page, err := f.maps.List(f.ctx, options)
			must(t, err)
			for _, item := range page.Items {
				got += item.Name
			}
			options, more = metav1.ListOptions{Limit: 1, Continue: page.Continue, ResourceVersion: tc.laterVersions}, page.Continue != ""
		}
		equal(t, "a list "+tc.name, got, tc.want)
	}
}

func TestAWatchFromThePresentIsHeldDuringARewind(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"", "0"} {
		f := start(t, cluster.Config, passOn)
		hold := f.Rewind("configmaps", f.add("a"))
		watcher, err := f.maps.Watch(f.ctx, metav1.ListOptions{ResourceVersion: version, LabelSelector: ours})
		must(t, err)
		f.eventually("an event is held", hold.Effective)
		equal(t, "the count, with only the opening of the watch", f.Activity().Count, 1)
		hold.Release()
		if object, ok := (<-watcher.ResultChan()).Object.(*corev1.ConfigMap); !ok || object.Name != "a" {
			t.Errorf("after the release, a watch from %q gets %v", version, object)
		}
	}
}

func TestAnExpiredWatchCannotResume(t *testing.T) {
	t.Parallel()
	f := start(t, cluster.Config, passOn)
	open := func(version string) <-chan watch.Event {
		watcher, err := f.maps.Watch(f.ctx, metav1.ListOptions{ResourceVersion: version, LabelSelector: ours})
		must(t, err)
		return watcher.ResultChan()
	}
	before := f.add("a")
	hold, events := f.Hold("configmaps", before), open(before)
	after := f.add("b")
	f.eventually("the event is held", hold.Effective)
	hold.Expire()
	equal(t, "the end of the watch", (<-events).Type, watch.Error)
	equal(t, "a watch from before the dropped event", (<-open(before)).Type, watch.Error)
	equal(t, "Relisting", f.Activity().Relisting, true)
	f.add("c")
	equal(t, "a watch from after it", (<-open(after)).Type, watch.Added)
	equal(t, "a watch from the present", (<-open("")).Type, watch.Added)
	equal(t, "Relisting", f.Activity().Relisting, false)
}

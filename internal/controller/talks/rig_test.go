package talks_test

import (
	"flag"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/settle-k8s/settle"
	talksv1 "github.com/settle-k8s/settle/api/talks/v1"
	"github.com/settle-k8s/settle/config"
	"github.com/settle-k8s/settle/internal/cfp"
	"github.com/settle-k8s/settle/internal/cfp/cfptest"
	"github.com/settle-k8s/settle/internal/controller/talks"
	"github.com/settle-k8s/settle/settletest"
)

var cluster = func() *settletest.Cluster {
	scheme := runtime.NewScheme()
	utilruntime.Must(talksv1.AddToScheme(scheme))
	return settletest.New(settletest.Options{CRDs: config.CRDs("talks"), Scheme: scheme, NoWorkloads: true})
}()

func TestMain(m *testing.M) {
	utilruntime.Must(flag.Set("test.parallel", "8")) // These tests mostly wait.
	cluster.Main(m)
}

// rig is a namespace and a CFP. The controllers reach the CFP through proxy, and the test through cfp.
type rig struct {
	*settletest.Env
	t       *testing.T
	proxy   *cfptest.Proxy
	cfp     *cfp.Client
	service *settle.Service
	options settle.Options
	// other is a second namespace, if the test made one.
	other string
	// posts counts those that reached the CFP in runUntilCrash.
	posts atomic.Int32
}

func newRig(t *testing.T, server func(testing.TB) string) *rig {
	url := server(t)
	return &rig{
		Env: cluster.Namespace(t), t: t, proxy: cfptest.NewProxy(t, url), cfp: cfptest.Client(t, url),
		service: &settle.Service{Rate: 1000}, options: settle.Options{MaxBackoff: 200 * time.Millisecond},
	}
}

// onBothServers runs a test against cfp-server and against the double of the tutorial's.
func onBothServers(t *testing.T, test func(*testing.T, *rig)) {
	t.Parallel()
	for name, server := range map[string]func(testing.TB) string{"ours": cfptest.Server, "tutorial": cfptest.Tutorial} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newRig(t, server))
		})
	}
}

// start runs the controllers with the rights of their role.
func (r *rig) start(opts ...settletest.RunOption) *settletest.Controller {
	return r.Run(func(mgr manager.Manager) error {
		return talks.Setup(mgr, cfptest.Client(r.t, r.proxy.URL), r.service, r.options)
	}, append(opts, settletest.WithRules(config.Rules("talks")...), settletest.WithManager(func(o *manager.Options) {
		if r.other != "" {
			o.Cache.DefaultNamespaces = map[string]cache.Config{r.Namespace: {}, r.other: {}}
		}
	}))...)
}

// addNamespace makes NAMESPACE-b, where the name "c" gets the same ID as "b-c" gets in the test's own.
func (r *rig) addNamespace() {
	r.other = r.Namespace + "-b"
	r.Create(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: r.other}})
}

func (r *rig) id(name string) string { return r.Namespace + "-" + name }

func (r *rig) must(_ any, err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// bio returns the Bio of a speaker's record, or absent.
func (r *rig) bio(name string) string {
	r.t.Helper()
	record, err := r.cfp.Speakers.Get(r.t.Context(), r.id(name))
	if r.must(record, err); record == nil {
		return absent
	}
	return record.Bio
}

// title returns the Title of a proposal's record, or absent.
func (r *rig) title(name string) string {
	r.t.Helper()
	record, err := r.cfp.Proposals.Get(r.t.Context(), r.id(name))
	if r.must(record, err); record == nil {
		return absent
	}
	return record.Title
}

const absent = "(no record)"

func (r *rig) expect(got, want string) {
	r.t.Helper()
	if got != want {
		r.t.Errorf("the CFP has %q, want %q", got, want)
	}
}

func (r *rig) await(read func(string) string, name, want string) {
	r.t.Helper()
	r.Eventually(func() error {
		if got := read(name); got != want {
			return fmt.Errorf("the CFP has %q for %s, want %q", got, name, want)
		}
		return nil
	})
}

// awaitTrue waits for a condition whose message holds text.
func (r *rig) awaitTrue(obj client.Object, condition, reason, text string) {
	r.t.Helper()
	r.Eventually(func() error {
		if c := r.WaitCondition(obj, condition, metav1.ConditionTrue, reason); !strings.Contains(c.Message, text) {
			return fmt.Errorf("%s says %q, want %q in it", condition, c.Message, text)
		}
		return nil
	})
}

func (r *rig) createReady(objects ...client.Object) {
	r.t.Helper()
	r.Create(objects...)
	for _, obj := range objects {
		r.WaitReady(obj)
	}
}

func (r *rig) remove(objects ...client.Object) {
	r.t.Helper()
	for _, obj := range objects {
		r.Delete(obj)
		r.WaitGone(obj)
	}
}

func newSpeaker(name, bio string) *talksv1.Speaker {
	return &talksv1.Speaker{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       talksv1.SpeakerSpec{Name: "Example Speaker", Bio: &bio, Email: "speaker@example.com"},
	}
}

func newProposal(name, title, speaker string) *talksv1.Proposal {
	return &talksv1.Proposal{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       talksv1.ProposalSpec{Title: title, Abstract: "Abstract", SpeakerRef: talksv1.SpeakerRef{Name: speaker}},
	}
}

func final(p *talksv1.Proposal) *talksv1.Proposal {
	p.Spec.Final = new(true)
	return p
}

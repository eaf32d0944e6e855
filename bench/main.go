// Command bench measures the operator against its peers, and prints ratios.
// docs/performance.md says what each measure means. It needs Linux.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"text/tabwriter"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// workers is how many objects every side works on at once. None has a client-side rate limit.
const workers = 16

var (
	suites       = flag.String("run", "apps,ready", "what to measure: apps, ready, edits, unrelated, podset, churn")
	apps         = flag.String("apps", "1000", "numbers of apps, with commas; only the suite apps uses more than the first")
	readyApps    = flag.Int("ready-apps", 500, "number of apps in the suite ready")
	rounds       = flag.Int("rounds", 9, "rounds; from 10,000 apps on, the suite apps runs at most 3")
	churnFor     = flag.Duration("churn", time.Hour, "length of the churn")
	operatorPath = flag.String("operator", "bin/settle-operator", "the operator's binary")
	peer         = flag.String("peer", "", "command line of another controller for MyApps; it gets KUBECONFIG")
	peerBefore   = flag.String("peer-crds", "", "with -peer: files to apply before it starts, in place of our CRDs")
	peerAfter    = flag.String("peer-setup", "", "with -peer: files to apply once it runs, which must lead to a MyApp CRD")
	output       = flag.String("o", "text", "text or json")
)

// sizes is the value of -apps.
var sizes []int

func main() {
	log.SetFlags(log.Ltime)
	klog.SetLogger(logr.Discard())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if len(os.Args) > 1 && os.Args[1] == "plain" {
		must(runPlain(ctx))
		return
	}
	ctrllog.SetLogger(logr.Discard())
	flag.Parse()
	for text := range strings.SplitSeq(*apps, ",") {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 {
			log.Fatalf("-apps: %q is not a positive number", text)
		}
		sizes = append(sizes, n)
	}
	var r results
	for name := range strings.SplitSeq(*suites, ",") {
		suite := map[string]func(context.Context, *results){
			"apps": measureApps, "ready": measureReady, "edits": measureEdits, "unrelated": measureUnrelated, "podset": measurePodSet, "churn": measureChurn,
		}[name]
		if suite == nil {
			log.Fatalf("-run: there is no suite %q", name)
		}
		suite(ctx, &r)
	}
	r.print()
}

// must ends the run. Deferred calls still stop what it started.
func must(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func get[T any](value T, err error) T {
	must(err)
	return value
}

// results holds each measure's samples, in the order in which they first came.
type results []*result

type result struct {
	Measure string    `json:"measure"`
	Median  float64   `json:"median"`
	Samples []float64 `json:"samples"`
}

func (r *results) add(value float64, format string, args ...any) {
	name := fmt.Sprintf(format, args...)
	log.Printf("%s: %.3f", name, value)
	i := slices.IndexFunc(*r, func(x *result) bool { return x.Measure == name })
	if i < 0 {
		i, *r = len(*r), append(*r, &result{Measure: name})
	}
	x := (*r)[i]
	x.Samples = append(x.Samples, value)
	x.Median = quantile(x.Samples, 0.5)
}

func quantile(samples []float64, q float64) float64 {
	return slices.Sorted(slices.Values(samples))[min(int(q*float64(len(samples))), len(samples)-1)]
}

func (r results) print() {
	if *output == "json" {
		must(json.NewEncoder(os.Stdout).Encode(r))
		return
	}
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "MEASURE\tMEDIAN\tLEAST\tMOST\tROUNDS")
	for _, x := range r {
		fmt.Fprintf(w, "%s\t%.2f\t%.2f\t%.2f\t%d\n", x.Measure, x.Median, slices.Min(x.Samples), slices.Max(x.Samples), len(x.Samples))
	}
	must(w.Flush())
}

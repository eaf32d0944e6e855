package shake

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/oracle"
	"github.com/settle-k8s/settle/internal/shake/report"
)

// makeReference runs the scenario without faults on each cluster, and at least twice. It reports whether faults
// can be tried, which they cannot if a missing permission stops the controller.
func (s *session) makeReference(ctx context.Context) (usable bool, err error) {
	for err == nil && len(s.reference.Load().Runs) < 2 {
		err = s.onEachCluster(ctx, s.addReferenceRun)
	}
	if err != nil && ctx.Err() == nil && s.report.Failed() {
		s.progressf("No fault is tried, since the controller does not get through the scenario with these permissions.")
		return false, nil
	}
	if err == nil {
		s.addFindingWithoutFault(s.reference.Load().Leak())
	}
	return err == nil, err
}

func (s *session) addFindingWithoutFault(p *oracle.Problem) {
	if p == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.report.Find(p.Signature()) == nil {
		s.report.Runs = append(s.report.Runs, report.Result{Fault: faults.None, Outcome: report.Failed, Signature: p.Signature()})
		s.report.Findings = append(s.report.Findings, s.finding(faults.Fault{Sort: faults.None}, p))
	}
}

// addReferenceRun adds a run without faults to the reference.
func (s *session) addReferenceRun(ctx context.Context, c *cluster) error {
	began := time.Now()
	r, err := s.runScenario(ctx, c, faults.Fault{}, "")
	if r.proxy != nil {
		for _, p := range r.forbidden() {
			s.addFindingWithoutFault(p)
		}
	}
	if err != nil {
		return err
	}
	if err := r.Rejected(); err != nil {
		return err
	}
	if p := r.problem; p != nil && p.Verdict == oracle.Crashed {
		return fmt.Errorf("the controller exits even without faults, in %s (%s). Its last lines were:\n%s", s.phases[p.Phase].Title, p.Differences[0].Got, p.Log)
	} else if p != nil {
		return fmt.Errorf("the controller does not settle even without faults: in %s, %s\n%s",
			s.phases[p.Phase].Title, p.Verdict.Meaning(), s.finding(faults.Fault{}, p).Evidence())
	}
	writes := 0
	for _, seen := range r.Seen[1:] {
		writes += len(seen.Writes)
	}
	if writes == 0 && (s.Probe == "" || !r.ProbeChanged()) {
		return fmt.Errorf("the controller never acts: it wrote nothing after any step. Check that it reads $KUBECONFIG, and watches the steps' kinds and namespaces\n%s", r.output.tail())
	}
	s.mu.Lock()
	runs := append(slices.Clone(s.reference.Load().Runs), r.Record)
	s.reference.Store(&oracle.Reference{Runs: runs})
	s.mu.Unlock()
	s.progressf("Reference run %d: %d writes (%.1fs)", len(runs), writes, seconds(began))
	for n, seen := range r.Seen {
		if first := runs[0].Seen[n].State; len(first) != len(seen.State) {
			s.progressf("warning: %s ends with %d objects, but with %d in the first run, so less can be checked. If the controller pauses between writes, raise --quiet",
				s.phases[n].Title, len(seen.State), len(first))
		}
	}
	return nil
}

// forbidden returns a problem for each resource on which the service account lacks a permission.
func (r *run) forbidden() (problems []*oracle.Problem) {
	user := "system:serviceaccount:" + strings.Replace(r.ServiceAccount, "/", ":", 1)
	byTarget := map[string]*oracle.Problem{}
	for _, request := range r.proxy.Forbidden() {
		// A quota and a terminating namespace answer with 403 too, but only the checks of permissions name one.
		if r.ServiceAccount == "" || !strings.Contains(request.Message, user) && !strings.Contains(request.Message, "blockOwnerDeletion") {
			continue
		}
		p := byTarget[request.Target()]
		if p == nil {
			p = &oracle.Problem{Verdict: oracle.Forbidden, Phase: r.phase, Trace: r.proxy.Trace()}
			byTarget[request.Target()], problems = p, append(problems, p)
		}
		d := oracle.Difference{Kind: request.Target(), Object: request.Verb + " " + request.Target(), Got: request.Message}
		if !slices.ContainsFunc(p.Differences, func(other oracle.Difference) bool { return other.Object == d.Object }) {
			p.Differences = append(p.Differences, d)
		}
	}
	return problems
}

package shake

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"

	"github.com/settle-k8s/settle/internal/kube"
	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/shake/proxy"
	"github.com/settle-k8s/settle/internal/shake/report"
	"github.com/settle-k8s/settle/internal/terminal"
)

func makeArtifactsFolder(dir string) error {
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Join(dir, "runs"), 0o755); err != nil {
		return fmt.Errorf("--artifacts: %w", err)
	}
	return nil
}

var notInFileNames = regexp.MustCompile(`[^\w.-]+`)

// ownerPermissions returns what the admission plugin OwnerReferencesPermissionEnforcement asks of a controller that
// sets the owners of its children, although the controller sends no such request.
func (r *run) ownerPermissions() (needed []proxy.Request) {
	for _, seen := range r.Seen {
		for _, child := range seen.State {
			if _, created := r.Created[child.ID]; !created {
				continue
			}
			for _, owner := range child.Raw.GetOwnerReferences() {
				kind, known := r.cluster.kinds[kube.Name(schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind())]
				if known && ptr.Deref(owner.BlockOwnerDeletion, false) {
					needed = append(needed, proxy.Request{Verb: "update", Resource: kind.GroupVersionResource(), Subresource: "finalizers"})
				}
				// Only those who may delete an object may change its owners.
				if r.fault.Sort == faults.Restore {
					needed = append(needed, proxy.Request{Verb: "delete", Resource: r.cluster.kinds[child.ID.Kind].GroupVersionResource()})
				}
			}
		}
	}
	return needed
}

// save notes the permissions that the run used, and writes its trace, log and final objects if that was asked for.
func (r *run) save() error {
	r.session.mu.Lock()
	for _, request := range append(r.proxy.Used(), r.ownerPermissions()...) {
		r.used[request] = true
	}
	r.runCount++
	number := r.runCount
	r.session.mu.Unlock()
	if r.Artifacts == "" {
		return nil
	}
	name := terminal.Cut(notInFileNames.ReplaceAllString(r.name, "_"), 200)
	var trace []byte
	for _, request := range r.proxy.Trace() {
		trace = fmt.Appendf(trace, "%8.3fs %s\n", request.At.Seconds(), request)
	}
	objects, err := report.Objects(r.LastState())
	dir := filepath.Join(r.Artifacts, "runs", fmt.Sprintf("%04d-%s", number, name))
	err = cmp.Or(err, os.MkdirAll(dir, 0o755))
	for name, text := range map[string]string{"trace.txt": string(trace), "controller.log": r.output.all(), "objects.yaml": string(objects)} {
		err = cmp.Or(err, os.WriteFile(filepath.Join(dir, name), []byte(terminal.Text(r.secrets.Redact(text))), 0o644))
	}
	if err != nil {
		return fmt.Errorf("--artifacts: %w", err)
	}
	return nil
}

// saveSummary writes the HTML report and the least role, if that was asked for.
func (s *session) saveSummary() error {
	if s.Artifacts == "" {
		return nil
	}
	var page bytes.Buffer
	role, err := report.LeastRole(slices.Collect(maps.Keys(s.used)))
	if err := errors.Join(err, s.report.WriteHTML(&page),
		os.WriteFile(filepath.Join(s.Artifacts, "report.html"), page.Bytes(), 0o644),
		os.WriteFile(filepath.Join(s.Artifacts, "role.yaml"), role, 0o644),
	); err != nil {
		return fmt.Errorf("--artifacts: %w", err)
	}
	s.progressf("The report is in %s.", filepath.Join(s.Artifacts, "report.html"))
	return nil
}

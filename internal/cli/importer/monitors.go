package importer

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// monitorSpec is the part of a ServiceMonitor that chooses Services.
type monitorSpec struct {
	Selector          metav1.LabelSelector `json:"selector"`
	NamespaceSelector struct {
		Any        bool     `json:"any"`
		MatchNames []string `json:"matchNames"`
	} `json:"namespaceSelector"`
}

// noteLostMonitors names the ServiceMonitors that select the Service now, and will not once it is the app's.
func (c *conversion) noteLostMonitors(rendered *corev1.Service) {
	if c.service == nil || rendered == nil {
		return
	}
	// Helm, for one, adds labels that are in no file.
	before := map[string]string{}
	if live := c.inv.live[name{"Service", c.source.namespace, c.service.Name}]; live != nil {
		maps.Copy(before, live.GetLabels())
	}
	maps.Copy(before, c.service.Labels)
	for _, it := range c.inv.monitors {
		var spec monitorSpec
		fields, _ := it.Unstructured.Object["spec"].(map[string]any)
		if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &spec) != nil {
			continue
		}
		where := spec.NamespaceSelector
		reaches := where.Any || slices.Contains(where.MatchNames, c.source.namespace) || len(where.MatchNames) == 0 && it.namespace == c.source.namespace
		if !reaches || !selects(&spec.Selector, before) || selects(&spec.Selector, rendered.Labels) {
			continue
		}
		monitor := it.String()
		if it.namespace != c.source.namespace {
			monitor += " in namespace " + it.namespace
		}
		c.note("%s will no longer select Service %s, so scraping stops: before you apply, change its selector to labels that the Service keeps (%s), or set metrics in the app",
			monitor, c.service.Name, keys(rendered.Labels))
	}
}

package render

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	v1 "github.com/settle-k8s/settle/api/apps/v1"
)

// No size limits CPU: that only adds latency.
var builtinSizes = map[string]v1.Resources{
	"small":  size("100m", "128Mi", "256Mi"),
	"medium": size("500m", "512Mi", "1Gi"),
	"large":  size("1", "2Gi", "4Gi"),
}

func size(cpu, memory, memoryLimit string) v1.Resources {
	return v1.Resources{
		Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)},
		Limits:   corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(memoryLimit)},
	}
}

func (a *App) resources() (corev1.ResourceRequirements, error) {
	name := cmp.Or(a.Spec.Size, a.settings.DefaultSize, "small")
	sizes := merge(builtinSizes, a.settings.Sizes)
	if _, ok := sizes[name]; !ok {
		return corev1.ResourceRequirements{}, fieldError("spec.size", "there is no size %q: choose from %s", name, strings.Join(slices.Sorted(maps.Keys(sizes)), ", "))
	}
	var r v1.Resources
	for _, layer := range []v1.Resources{builtinSizes["small"], builtinSizes[name], a.settings.Sizes[name], value(a.Spec.Resources)} {
		r = override(r, layer)
	}
	return corev1.ResourceRequirements{Requests: r.Requests, Limits: r.Limits}, nil
}

// override lays single values over a base. Where a limit would be below its
// request, the value that was not overridden gives way.
func override(base, over v1.Resources) v1.Resources {
	r := v1.Resources{Requests: merge(base.Requests, over.Requests), Limits: merge(base.Limits, over.Limits)}
	for name, limit := range r.Limits {
		request, ok := r.Requests[name]
		if !ok || limit.Cmp(request) >= 0 {
			continue
		}
		if _, asked := over.Requests[name]; asked {
			r.Limits[name] = request
		} else {
			r.Requests[name] = limit
		}
	}
	return r
}

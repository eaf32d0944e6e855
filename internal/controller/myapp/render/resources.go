package render

import (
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

var sidecarSize = size("10m", "32Mi", "128Mi")

func size(cpu, memory, memoryLimit string) v1.Resources {
	return v1.Resources{
		Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(cpu), corev1.ResourceMemory: resource.MustParse(memory)},
		Limits:   corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(memoryLimit)},
	}
}

// resources returns a size, or base if there is none, with single values laid over it. field holds the size.
func (a *App) resources(field, size string, base v1.Resources, own *v1.Resources) (corev1.ResourceRequirements, error) {
	if size != "" {
		sizes := merge(builtinSizes, a.settings.Sizes)
		if _, ok := sizes[size]; !ok {
			return corev1.ResourceRequirements{}, fieldError(field+".size", "there is no size %q: choose from %s", size, strings.Join(slices.Sorted(maps.Keys(sizes)), ", "))
		}
		base = override(override(builtinSizes["small"], builtinSizes[size]), a.settings.Sizes[size])
	}
	for _, layer := range []v1.Resources{a.settings.Sizes[size], value(own)} {
		for _, name := range layer.NoLimit {
			if _, both := layer.Limits[name]; both {
				return corev1.ResourceRequirements{}, fieldError(field+".resources", "%s is in both limits and noLimit, here or in the size: remove it from one", name)
			}
		}
	}
	r := override(base, value(own))
	return corev1.ResourceRequirements{Requests: r.Requests, Limits: r.Limits}, nil
}

func cpuAndMemory(r corev1.ResourceRequirements) v1.Resources {
	only := func(list corev1.ResourceList) corev1.ResourceList {
		list = maps.Clone(list)
		maps.DeleteFunc(list, func(name corev1.ResourceName, _ resource.Quantity) bool {
			return name != corev1.ResourceCPU && name != corev1.ResourceMemory
		})
		return list
	}
	return v1.Resources{Requests: only(r.Requests), Limits: only(r.Limits)}
}

// override lays single values over a base. Where a limit would be below its
// request, the value that was not overridden gives way.
func override(base, over v1.Resources) v1.Resources {
	r := v1.Resources{Requests: merge(base.Requests, over.Requests), Limits: merge(base.Limits, over.Limits)}
	for _, name := range over.NoLimit {
		delete(r.Limits, name)
	}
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

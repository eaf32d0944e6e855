package dev

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
)

// simulatedLabel marks the nodes on which settle-cluster runs pods.
const simulatedLabel = "settle.dev/simulated"

// missingPools finds the pods and volumes that fit no node. Each gets a pool that is a copy of the
// cluster's own nodes, so that it has as many hosts and zones to spread over.
func (s *session) missingPools(ctx context.Context, specs []*unstructured.Unstructured) ([]placeholder, error) {
	list, err := s.client.Typed.CoreV1().Nodes().List(ctx, metav1.ListOptions{LabelSelector: simulatedLabel + "=true"})
	if err != nil {
		return nil, fmt.Errorf("listing the nodes: %w", err)
	}
	runtimes, err := s.client.Typed.NodeV1().RuntimeClasses().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, fmt.Errorf("listing the runtime classes: %w", err)
	}
	var nodes, models []*corev1.Node
	for _, node := range list.Items {
		if nodes = append(nodes, &node); node.Labels[placeholderLabel] == "" {
			models = append(models, &node)
		}
	}
	var missing []placeholder
	for _, spec := range specs {
		for _, p := range placementsIn(spec, runtimes.Items) {
			if slices.ContainsFunc(nodes, p.fits) {
				continue
			}
			pool := newPool(p, models, nodes)
			if len(pool) == 0 {
				continue // No node could fit, and the scheduler will say so.
			}
			nodes = append(nodes, pool...)
			missing = append(missing, s.poolPlaceholder(pool, models[0]))
		}
	}
	return missing, nil
}

// newPool returns nodes that fit, with names that none of the existing ones has.
func newPool(p placement, models, existing []*corev1.Node) (pool []*corev1.Node) {
	taken := sets.New[string]()
	for _, node := range existing {
		taken.Insert(node.Name)
	}
	number := 1
	for taken.Has(fmt.Sprintf("pool-%d-1", number)) {
		number++
	}
	for _, term := range p.terms() {
		for n, model := range models {
			node := &corev1.Node{
				ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("pool-%d-%d", number, n+1), Labels: maps.Clone(model.Labels)},
				Status:     *model.Status.DeepCopy(),
			}
			node.Labels[placeholderLabel] = "true"
			p.adapt(node, n, term)
			valid := len(metavalidation.ValidateLabels(node.Labels, nil)) == 0 && len(validation.IsDNS1123Subdomain(node.Name)) == 0
			if valid && p.fits(node) && !taken.Has(node.Name) {
				taken.Insert(node.Name)
				pool = append(pool, node)
			}
		}
		if len(pool) > 0 {
			break
		}
	}
	return pool
}

func (s *session) poolPlaceholder(pool []*corev1.Node, model *corev1.Node) placeholder {
	var names []string
	for _, node := range pool {
		names = append(names, node.Name)
	}
	p := placeholder{name: "the node " + names[0], make: func(ctx context.Context) error {
		for _, node := range pool {
			if _, err := s.client.Typed.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{FieldManager: fieldManager}); err != nil {
				return err
			}
		}
		return nil
	}}
	if traits := traitsOf(pool[0], model); len(traits) > 0 {
		p.name, p.detail = "a node pool with "+strings.Join(traits, " and "), ": "+strings.Join(names, ", ")
	}
	return p
}

// traitsOf says how a node differs from its model.
func traitsOf(node, model *corev1.Node) (traits []string) {
	for _, key := range slices.Sorted(maps.Keys(node.Labels)) {
		if was, had := model.Labels[key]; (!had || was != node.Labels[key]) && key != placeholderLabel && key != corev1.LabelHostname {
			traits = append(traits, key+"="+node.Labels[key])
		}
	}
	for _, name := range slices.Sorted(maps.Keys(node.Status.Capacity)) {
		if _, had := model.Status.Capacity[name]; !had {
			traits = append(traits, string(name))
		}
	}
	for _, taint := range node.Spec.Taints {
		traits = append(traits, "the taint "+taint.ToString())
	}
	return traits
}

package manifest

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// checkIdentity refuses the repeats that would make a whole object vanish.
func (p *parser) checkIdentity(object *yaml.Node) error {
	for _, node := range resolve(object).Content {
		if key := resolve(node).Value; p.repeats[node] && slices.Contains([]string{"apiVersion", "kind", "metadata", "items"}, key) {
			return p.errorf(node, "%q is set twice, to different values: keep one, or put a line of --- between two objects", key)
		}
	}
	return nil
}

// judgeRepeats takes the last value of a repeated key, as kubectl does, with a warning: users cannot
// correct the charts of others. In an app or a class, which they write themselves, it is an error.
func (p *parser) judgeRepeats(o *Object) error {
	if len(p.repeats) == 0 {
		return nil
	}
	for _, key := range p.repeatsIn(resolve(o.node), nil) {
		message := fmt.Sprintf("%q is set twice, to different values: ", resolve(key).Value)
		if strings.HasSuffix(o.GroupVersionKind().Group, ".settle.dev") {
			return o.errorAt(key.Line, message+"keep one")
		}
		o.warnings = append(o.warnings, o.errorAt(key.Line, message+"the last one counts"))
	}
	return nil
}

// repeatsIn adds the first repeated keys in and below a node to found.
func (p *parser) repeatsIn(node *yaml.Node, found []*yaml.Node) []*yaml.Node {
	if p.repeats[node] && len(found) < maxFaults {
		found = append(found, node)
	}
	for _, child := range node.Content {
		found = p.repeatsIn(child, found)
	}
	return found
}

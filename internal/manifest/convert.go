package manifest

import (
	"fmt"
	"iter"
	"math"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/settle-k8s/settle/internal/controller/bounds"
)

// converter turns YAML nodes into the values that an unstructured object holds.
type converter struct {
	file   string
	budget int // bytes that aliases may still add

	repeats      map[*yaml.Node]bool // keys that replace an earlier, different value
	hugeQuantity bool                // whether any text so far would be one
}

func (c *converter) errorf(node *yaml.Node, format string, args ...any) error {
	return &Error{c.file, node.Line, fmt.Sprintf(format, args...)}
}

func (c *converter) convert(node *yaml.Node, depth int, aliased bool) (any, error) {
	if depth > MaxDepth {
		return nil, tooDeep(c.file, node.Line)
	}
	if err := c.spend(node, aliased); err != nil {
		return nil, err
	}
	switch node.Kind {
	case yaml.AliasNode:
		return c.convert(node.Alias, depth+1, true)
	case yaml.MappingNode:
		return c.mapping(node, depth, aliased)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			var err error
			if items[i], err = c.convert(item, depth+1, aliased); err != nil {
				return nil, err
			}
		}
		return items, nil
	}
	return c.scalar(node)
}

func (c *converter) spend(node *yaml.Node, aliased bool) error {
	const perValue = 32
	if aliased {
		if c.budget -= perValue + len(node.Value); c.budget < 0 {
			return c.errorf(node, "aliases expand past the limit of %d MiB more than ten times the file: nest fewer of them", MaxAliasBytes>>20)
		}
	}
	return nil
}

func (c *converter) mapping(node *yaml.Node, depth int, aliased bool) (any, error) {
	fields := make(map[string]any, len(node.Content)/2)
	var merged []any
	for i := 0; i+1 < len(node.Content); i += 2 {
		key := resolve(node.Content[i])
		if key.Kind != yaml.ScalarNode {
			return nil, c.errorf(key, "%s", templateMessage) // {{ x }} is a map with a map for a key
		}
		if err := c.spend(key, aliased || key != node.Content[i]); err != nil {
			return nil, err
		}
		value, err := c.convert(node.Content[i+1], depth+1, aliased)
		if err != nil {
			return nil, err
		}
		if key.Tag == "!!merge" {
			if several, ok := value.([]any); ok {
				merged = append(merged, several...)
			} else {
				merged = append(merged, value)
			}
			continue
		}
		// Charts often repeat a label. Only a repeat that differs would lose something.
		if earlier, repeated := fields[key.Value]; repeated && !reflect.DeepEqual(earlier, value) {
			c.repeats[node.Content[i]] = true
		}
		fields[key.Value] = value
	}
	for _, source := range merged {
		defaults, ok := source.(map[string]any)
		if !ok {
			return nil, c.errorf(node, "<< merges only maps")
		}
		for name, value := range defaults {
			if _, set := fields[name]; !set {
				fields[name] = value
			}
		}
	}
	return fields, nil
}

// oldBooleans are text in YAML 1.2, but kubectl reads YAML 1.1.
var oldBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

func (c *converter) scalar(node *yaml.Node) (any, error) {
	switch node.Tag {
	case "!!null":
		return nil, nil
	case "!!str", "!!timestamp", "!!merge":
		if b, ok := oldBooleans[node.Value]; ok && node.Style == 0 {
			return b, nil
		}
		return c.text(node.Value), nil
	case "!!bool":
		return strings.EqualFold(node.Value, "true") || oldBooleans[node.Value], nil
	case "!!int", "!!float":
		digits := strings.ReplaceAll(node.Value, "_", "")
		if i, err := strconv.ParseInt(digits, 0, 64); err == nil {
			return i, nil
		}
		f, err := strconv.ParseFloat(digits, 64)
		if err != nil || math.IsInf(f, 0) || math.IsNaN(f) {
			return nil, c.errorf(node, "not a number that JSON can hold: quote it if it is text")
		}
		if f == math.Trunc(f) && math.Abs(f) < 1<<53 {
			return int64(f), nil
		}
		return f, nil
	case "!!binary":
		var text string
		if node.Decode(&text) != nil {
			return nil, c.errorf(node, "!!binary needs base64")
		}
		return c.text(text), nil
	}
	return nil, c.errorf(node, "a value starts with !, which YAML reads as a tag: quote the value")
}

func (c *converter) text(value string) string {
	c.hugeQuantity = c.hugeQuantity || bounds.HugeQuantity(value)
	return value
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// entries yields the keys and values of a map that has been converted, its own before merged ones.
// Of a repeated key it yields the last first, since that one counts.
func entries(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		for queue := []*yaml.Node{node}; len(queue) > 0; queue = queue[1:] {
			n := resolve(queue[0])
			if n.Kind == yaml.SequenceNode && n != node {
				queue = append(queue, n.Content...)
			}
			for i := len(n.Content) - 2; n.Kind == yaml.MappingNode && i >= 0; i -= 2 {
				if key := resolve(n.Content[i]); key.Tag == "!!merge" {
					queue = append(queue, n.Content[i+1])
				} else if !yield(key, n.Content[i+1]) {
					return
				}
			}
		}
	}
}

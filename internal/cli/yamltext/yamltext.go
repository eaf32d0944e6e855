// Package yamltext writes objects as YAML for people to read and keep. The same
// object always gives the same bytes.
package yamltext

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/settle-k8s/settle/internal/terminal"
)

// width is how long a line in flow style may get.
const width = 110

// Block returns a value, by its JSON tags, with one field on each line, as kubectl prints.
func Block(value any) ([]byte, error) { return encode(value, false) }

// Compact is like [Block], but puts a small map or list on one line.
func Compact(value any) ([]byte, error) { return encode(value, true) }

func encode(value any, compact bool) ([]byte, error) {
	data, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	root, err := read(decoder)
	if err != nil {
		return nil, err
	}
	for i := 1; compact && i < len(root.Content); i += 2 {
		// spec stays open, since that is where people add fields.
		if key, node := root.Content[i-1].Value, root.Content[i]; key == "spec" {
			foldChildren(node, 2)
		} else {
			fold(node, 0, len(key)+2)
		}
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	encoder.CompactSeqIndent()
	err = cmp.Or(encoder.Encode(root), encoder.Close())
	return terminal.Quoted(out.Bytes()), err
}

// leading are the keys that say what a map is, and so come first.
var leading = []string{"apiVersion", "kind", "name", "namespace", "metadata"}

func read(decoder *json.Decoder) (*yaml.Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case string:
		return text(token), nil
	case json.Delim:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		for decoder.More() {
			child, err := read(decoder)
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, child)
		}
		if token == '{' {
			pairs := slices.Collect(slices.Chunk(node.Content, 2))
			// To Kubernetes a null field is an absent one.
			pairs = slices.DeleteFunc(pairs, func(pair []*yaml.Node) bool { return pair[1].Tag == "" && pair[1].Value == "null" })
			rank := func(pair []*yaml.Node) uint { return uint(slices.Index(leading, pair[0].Value)) } // -1 is last
			slices.SortStableFunc(pairs, func(a, b []*yaml.Node) int { return cmp.Compare(rank(a), rank(b)) })
			node.Kind, node.Content = yaml.MappingNode, slices.Concat(pairs...)
		}
		_, err := decoder.Token()
		return node, err
	default:
		literal, err := json.Marshal(token)
		return &yaml.Node{Kind: yaml.ScalarNode, Value: string(literal)}, err
	}
}

var (
	// kubectl reads YAML 1.1, where more words are booleans and numbers than the encoder knows.
	notText = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|<<|=|[-+]?[0-9][0-9_:.]*)$`)
	// A block scalar cannot hold these safely, and a terminal would act on some.
	needsEscapes = regexp.MustCompile(`^\s|[^\n\P{C}]|[\x{2028}\x{2029}]`)
)

func text(s string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: s}
	if notText.MatchString(s) || needsEscapes.MatchString(s) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// fold puts a node on one line if it fits there after used columns, and else tries its children.
func fold(node *yaml.Node, indent, used int) {
	if len(node.Content) > 0 && room(node, width-indent-used) >= 0 {
		node.Style = yaml.FlowStyle
	} else {
		foldChildren(node, indent+2)
	}
}

func foldChildren(node *yaml.Node, indent int) {
	for i, child := range node.Content {
		if node.Kind == yaml.SequenceNode {
			fold(child, indent-2, 2)
		} else if i%2 == 1 {
			fold(child, indent, len(node.Content[i-1].Value)+2)
		}
	}
}

// room returns the columns left after the node in flow style, or less than 0.
func room(node *yaml.Node, columns int) int {
	if strings.Contains(node.Value, "\n") {
		return -1
	}
	columns -= len(node.Value)
	for _, child := range node.Content {
		if columns = room(child, columns-2); columns < 0 {
			break
		}
	}
	return columns
}

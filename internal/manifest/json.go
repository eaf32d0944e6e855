package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// jsonParser reads JSON into YAML nodes, which carry lines.
type jsonParser struct {
	*json.Decoder
	file         string
	text         []byte
	offset, line int

	// size counts the bytes of the present document, without white space and without a List's items.
	size, firstLine   int
	isObject, inItems bool
}

func parseJSON(name string, text []byte) ([]*yaml.Node, error) {
	p := &jsonParser{Decoder: json.NewDecoder(bytes.NewReader(text)), file: name, text: text, line: 1}
	p.UseNumber()
	var documents []*yaml.Node
	for len(bytes.TrimLeft(text[p.offset:], " \t\n")) > 0 {
		p.size, p.isObject, p.inItems = 0, false, false
		node, err := p.value(0)
		if err != nil {
			return nil, err
		}
		documents = append(documents, node)
	}
	return documents, nil
}

func (p *jsonParser) next() (json.Token, error) {
	token, err := p.Token()
	end := int(p.InputOffset())
	p.line += bytes.Count(p.text[p.offset:end], []byte("\n"))
	p.offset = end
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, &Error{p.file, p.line, "invalid JSON: the file ends inside a value; it may have been cut short"}
	case err != nil:
		return nil, &Error{p.file, p.line, "invalid JSON: " + err.Error()}
	}
	return token, nil
}

func (p *jsonParser) value(depth int) (*yaml.Node, error) {
	if depth > MaxDepth {
		return nil, tooDeep(p.file, p.line)
	}
	token, err := p.next()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: p.line}
	if depth == 0 {
		p.firstLine = p.line
	}
	switch token := token.(type) {
	case nil:
		node.Tag = "!!null"
	case bool:
		node.Tag, node.Value = "!!bool", strconv.FormatBool(token)
	case json.Number:
		node.Tag, node.Value = "!!float", token.String()
	case string:
		node.Tag, node.Value, node.Style = "!!str", token, yaml.DoubleQuotedStyle
	case json.Delim:
		node.Kind = yaml.SequenceNode
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
		for p.More() {
			child, err := p.value(depth + 1)
			if err != nil {
				return nil, err
			}
			if depth == 0 && token == '{' && len(node.Content)%2 == 0 {
				p.isObject, p.inItems = p.isObject || child.Value == "apiVersion", child.Value == "items"
			}
			if err := p.count(child); err != nil {
				return nil, err
			}
			node.Content = append(node.Content, child)
		}
		_, err = p.next()
	}
	return node, err
}

// count stops at an object that is too large, before its nodes fill the memory.
func (p *jsonParser) count(node *yaml.Node) error {
	if p.inItems {
		return nil
	}
	if p.size += len(node.Value) + len(","); node.Tag == "!!str" {
		p.size += len(`""`)
	}
	if p.isObject && p.size > maxObjectSize {
		return objectTooLarge(p.file, p.firstLine)
	}
	return nil
}

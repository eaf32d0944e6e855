package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// notManifest marks a file that is meant for some other program.
type notManifest struct{ err *Error }

func (n *notManifest) Error() string { return n.err.Error() }
func (n *notManifest) Unwrap() error { return n.err }

// Parse returns the objects in the content of one file: YAML documents or JSON values, each an
// object, a List or an array. Values mean what they mean to kubectl. The error is an [*Error].
func Parse(name string, data []byte) ([]Object, error) {
	if len(data) > MaxFileSize {
		return nil, tooLarge(name)
	}
	text, err := normalise(name, data)
	if err != nil {
		return nil, err
	}
	documents, err := parseDocuments(name, text)
	if err != nil {
		return nil, err
	}

	p := &parser{converter: converter{file: name, budget: MaxAliasBytes + 10*len(text), repeats: map[*yaml.Node]bool{}}}
	for _, node := range documents {
		p.hugeQuantity = false
		value, err := p.convert(node, 0, false)
		if err == nil {
			err = p.collect(node, value, schema.GroupVersionKind{})
		}
		if err != nil {
			return nil, err
		}
	}
	switch {
	case p.foreign == nil:
		return p.objects, nil
	case len(p.objects) == 0:
		return nil, &notManifest{p.foreign}
	}
	return nil, p.foreign
}

// ParseGenerated is [Parse] for what a program has made from the named file. The user
// cannot see the lines of that text, so neither the objects nor the errors name any.
func ParseGenerated(name string, data []byte) ([]Object, error) {
	objects, err := Parse(name, data)
	if fault := (*Error)(nil); errors.As(err, &fault) {
		fault.Line = 0
	}
	for i := range objects {
		objects[i].Line, objects[i].node = 0, nil
	}
	return objects, err
}

func parseDocuments(name string, text []byte) ([]*yaml.Node, error) {
	var jsonErr error
	if start := bytes.TrimSpace(text); len(start) > 0 && (start[0] == '{' || start[0] == '[') {
		// JSON is not quite YAML: it has surrogate escapes, and streams need no separator.
		var documents []*yaml.Node
		if documents, jsonErr = parseJSON(name, text); jsonErr == nil {
			return documents, nil
		}
		if strings.HasSuffix(name, ".json") {
			return nil, jsonErr
		}
	}
	if err := checkDocumentSizes(name, text); err != nil {
		return nil, err
	}
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil && jsonErr != nil && !bytes.HasPrefix(bytes.TrimSpace(text), []byte("{{")):
			return nil, jsonErr
		case err != nil:
			return nil, syntaxError(name, text, err)
		}
		documents = append(documents, document.Content...)
	}
}

type parser struct {
	converter
	objects []Object
	foreign *Error // the first document that is not a Kubernetes object
}

// collect adds the objects in a document. Items of a typed list may leave their type to the list.
func (p *parser) collect(node *yaml.Node, value any, implied schema.GroupVersionKind) error {
	if value == nil {
		return nil
	}
	if items, ok := value.([]any); ok {
		for i, item := range items {
			if err := p.collect(resolve(node).Content[i], item, implied); err != nil {
				return err
			}
		}
		return nil
	}
	fields, _ := value.(map[string]any)
	o := Object{Unstructured: &unstructured.Unstructured{Object: fields}, File: p.file, Line: node.Line, node: node}
	if fields != nil && fields["kind"] == nil && implied.Kind != "" {
		o.SetGroupVersionKind(implied)
	}
	if why := whyForeign(o); why != "" {
		if p.foreign == nil {
			p.foreign = &Error{p.file, o.Line, why}
		}
		return nil
	}

	if err := p.checkIdentity(node); err != nil {
		return err
	}

	items, hasItems := fields["items"]
	if itemKind, isList := strings.CutSuffix(o.GetKind(), "List"); isList && (hasItems || itemKind == "") {
		_, itemsNode, _ := descend(resolve(node), "items")
		return p.collect(itemsNode, items, o.GroupVersionKind().GroupVersion().WithKind(itemKind))
	}
	if err := checkType(o); err != nil {
		return err
	}
	if err := p.judgeRepeats(&o); err != nil {
		return err
	}
	if p.hugeQuantity {
		if err := checkQuantities(o); err != nil {
			return err
		}
	}
	p.objects = append(p.objects, o)
	return nil
}

func whyForeign(o Object) string {
	switch {
	case o.Object["apiVersion"] == nil && o.Object["kind"] == nil && o.Object["metadata"] == nil && o.Object["spec"] == nil:
		return "not a Kubernetes object: it has no apiVersion and no kind"
	case strings.HasPrefix(o.GetAPIVersion(), "kustomize.config.k8s.io/"):
		return "it is a kustomization; give its folder to -k"
	}
	return ""
}

func checkType(o Object) error {
	for _, field := range []string{"apiVersion", "kind"} {
		if value, _ := o.Object[field].(string); value != "" {
			continue
		}
		for key := range entries(resolve(o.node)) {
			if key.Value != field && distance(key.Value, field) <= 2 {
				return &Error{o.File, key.Line, fmt.Sprintf("unknown field %q: did you mean %q?", key.Value, field)}
			}
		}
		return &Error{o.File, o.LineOf(field), field + " is missing or is not text: every object needs apiVersion and kind"}
	}
	if _, err := schema.ParseGroupVersion(o.GetAPIVersion()); err != nil {
		return o.Errorf("apiVersion", "apiVersion must be group/version, such as apps/v1")
	}
	return nil
}

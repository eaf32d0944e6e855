package manifest

import (
	"bytes"
	"fmt"
	"regexp"

	"k8s.io/client-go/kubernetes/scheme"

	"github.com/settle-k8s/settle/internal/controller/bounds"
)

// Limits. Input past one of them is refused.
const (
	// MaxFileSize is the most bytes that one file, or standard input, may hold.
	MaxFileSize = 128 << 20
	// MaxDepth is how deeply maps and lists may nest.
	MaxDepth = 200
	// MaxAliasBytes is how much YAML aliases may add to a file, beyond ten times its size.
	MaxAliasBytes = 16 << 20

	// maxObjectSize is the largest request that an API server takes. White space and comment lines do not count.
	maxObjectSize = 3 << 20
)

var (
	arrayStart = regexp.MustCompile(`\A(---)?(\s*#.*\n)*\s*(\[|-\s)`)
	listKind   = regexp.MustCompile(`kind["']?\s*:\s*["']?\w*List\b`)
)

// checkDocumentSizes looks at YAML before it is parsed, since a parsed value takes a hundred times its size.
// It lets pass what may be an array or a List of many objects, or a file for another program.
func checkDocumentSizes(name string, text []byte) error {
	if len(text) <= maxObjectSize {
		return nil
	}
	start, firstLine, size := 0, 1, 0
	endDocument := func(end int) error {
		if document := text[start:end]; size > maxObjectSize && bytes.Contains(document, []byte("apiVersion")) && !arrayStart.Match(document) && !listKind.Match(document) {
			return objectTooLarge(name, firstLine)
		}
		return nil
	}
	offset, number := 0, 1
	for line := range bytes.Lines(text) {
		if bytes.HasPrefix(line, []byte("---")) {
			if err := endDocument(offset); err != nil {
				return err
			}
			start, firstLine, size = offset, number, 0
		}
		if content := bytes.TrimSpace(line); !bytes.HasPrefix(content, []byte("#")) {
			size += len(content) - bytes.Count(content, []byte(" "))
		}
		offset, number = offset+len(line), number+1
	}
	return endDocument(len(text))
}

// checkQuantities refuses a quantity in a built-in kind that neither we nor an API server could parse in time.
func checkQuantities(o Object) error {
	if t := scheme.Scheme.AllKnownTypes()[o.GroupVersionKind()]; t != nil {
		for f := range bounds.Fields(nil, o.Object, t) {
			if f.IsHugeQuantity() {
				return o.Errorf(f.Path.String(), "%s %s", f.Path, bounds.QuantityLimit)
			}
		}
	}
	return nil
}

func tooLarge(name string) error {
	return &Error{File: name, Message: fmt.Sprintf("larger than the limit of %d MiB: split it into several files", MaxFileSize>>20)}
}

func objectTooLarge(name string, line int) error {
	return &Error{name, line, fmt.Sprintf("the object is larger than the limit of %d MiB, which is the most that an API server takes", maxObjectSize>>20)}
}

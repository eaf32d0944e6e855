package manifest

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const bom = "\ufeff"

// normalise returns the file as UTF-8 with Unix line ends.
func normalise(name string, data []byte) ([]byte, error) {
	if from := wideEncoding(data); from != nil {
		var err error
		if data, err = from.NewDecoder().Bytes(data); err != nil {
			return nil, &Error{File: name, Message: "its encoding is damaged: save it as UTF-8"}
		}
	}
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	// Files that were joined with cat keep their marks.
	data = bytes.ReplaceAll(bytes.TrimPrefix(data, []byte(bom)), []byte("\n"+bom), []byte("\n"))
	data = bytes.TrimSuffix(data, []byte("\x1a")) // the end-of-file mark of DOS tools

	line := 1
	for i := 0; i < len(data); {
		r, size := utf8.DecodeRune(data[i:])
		i += size
		switch {
		case r == '\n':
			line++
		case r == utf8.RuneError && size == 1:
			return nil, &Error{name, line, "this line is not UTF-8 text: save the file as UTF-8"}
		case r < ' ' && r != '\t':
			return nil, &Error{name, line, fmt.Sprintf("control character %U: remove it, or check that this is a text file", r)}
		case r == '\u00a0' && (i < 3 || data[i-3] == '\n'):
			return nil, &Error{name, line, "indented with no-break spaces, as web pages give them: use plain spaces"}
		}
	}
	return data, nil
}

// wideEncoding recognises UTF-16 and UTF-32 by their mark, or by the zero bytes of ASCII text.
func wideEncoding(data []byte) encoding.Encoding {
	if len(data) < 2 {
		return nil
	}
	switch start := string(data[:min(4, len(data))]); {
	case start == "\xff\xfe\x00\x00":
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case start == "\x00\x00\xfe\xff":
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case start[:2] == "\xff\xfe", start[0] != 0 && start[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case start[:2] == "\xfe\xff", start[0] == 0 && start[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}

var (
	yamlError     = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`^unknown anchor '(.*)' referenced`)
	// causes are marks of the usual reasons for a syntax error, most certain first.
	causes = []struct {
		mark    *regexp.Regexp
		message string
	}{
		{regexp.MustCompile(`(?m)^<<<<<<< `), "an unresolved merge conflict: resolve it"},
		{regexp.MustCompile("(?m)^```"), "a Markdown code fence: remove this line"},
		{regexp.MustCompile(`(?m)^[ -]*([\w./-]+:)?\x{a0}`), "a no-break space, as web pages give them: use a plain space"},
		{regexp.MustCompile(`(?m)^\{\{`), templateMessage},
	}
)

const templateMessage = "this looks like a template: render it first (helm template … | settle … -f -), or quote the value"

// syntaxError turns the YAML library's error into one that names the likely cause.
func syntaxError(name string, text []byte, err error) error {
	lineAt := func(offset int) int { return 1 + bytes.Count(text[:max(offset, 0)], []byte("\n")) }
	for _, cause := range causes {
		if at := cause.mark.FindIndex(text); at != nil {
			return &Error{name, lineAt(at[0]), cause.message}
		}
	}
	line, problem := 1, err.Error()
	if match := yamlError.FindStringSubmatch(problem); match != nil {
		line, _ = strconv.Atoi(match[1])
		line, problem = max(line, 1), match[2]
	}
	if match := unknownAnchor.FindStringSubmatch(problem); match != nil {
		// The name may be a password that starts with a star.
		return &Error{name, lineAt(bytes.Index(text, []byte("*"+match[1]))), "a value starts with *, but no anchor has that name: quote the value, or define the anchor above"}
	}
	if strings.Contains(problem, "max depth") {
		return tooDeep(name, line)
	}

	// The library names the line before the fault at times, or the start of the block that holds it.
	lines := bytes.SplitN(text, []byte("\n"), line+2)
	for n := line; n <= min(line+1, len(lines)); n++ {
		content := lines[n-1]
		switch indent := content[:len(content)-len(bytes.TrimLeft(content, " \t"))]; {
		case bytes.Contains(indent, []byte("\t")):
			return &Error{name, n, "indented with a tab: YAML takes only spaces"}
		case bytes.Contains(content, []byte("{{")):
			return &Error{name, n, templateMessage}
		}
	}
	return &Error{name, line, "invalid YAML: " + problem + ": check the indentation and quotes from this line on"}
}

func tooDeep(name string, line int) error {
	return &Error{name, line, fmt.Sprintf("nested deeper than the limit of %d levels", MaxDepth)}
}

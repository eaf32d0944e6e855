package render

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Line is one setting.
type Line struct {
	// Name is in lower case.
	Name string
	Args []string
}

// Value is the arguments as CONFIG SET takes them.
func (l Line) Value() string { return strings.Join(l.Args, " ") }

// String is the line for a file. Whatever the arguments hold, Redis reads them back as they are.
func (l Line) String() string {
	words := []string{l.Name}
	for _, arg := range l.Args {
		words = append(words, quote(arg))
	}
	return strings.Join(words, " ")
}

var (
	bareWord    = regexp.MustCompile(`^[-./:\w]+$`)
	settingName = regexp.MustCompile(`^[a-z][-._a-z0-9]*$`)
	nextWord    = regexp.MustCompile(`^(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^ "']+))(?: +|$)`)
	escape      = regexp.MustCompile(`\\(x[0-9a-fA-F]{2}|.)`)
)

func quote(text string) string {
	if bareWord.MatchString(text) {
		return text
	}
	var b strings.Builder
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&b, `\x%02x`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return `"` + b.String() + `"`
}

// parseLine splits a line by the rules of redis.conf.
func parseLine(text string) (Line, error) {
	var words []string
	for rest := strings.TrimLeft(text, " "); rest != ""; {
		m := nextWord.FindStringSubmatch(rest)
		if m == nil {
			return Line{}, errors.New("has a quote that is not closed, or is inside a word: put the whole word in double quotes")
		}
		words = append(words, escape.ReplaceAllStringFunc(m[1], unescape)+strings.ReplaceAll(m[2], `\'`, `'`)+m[3])
		rest = rest[len(m[0]):]
	}
	if len(words) < 2 || !settingName.MatchString(strings.ToLower(words[0])) {
		return Line{}, errors.New(`must be a name and a value, such as 'hz 50' or 'save ""'`)
	}
	return Line{strings.ToLower(words[0]), words[1:]}, nil
}

func unescape(sequence string) string {
	if code, err := strconv.ParseUint(sequence[2:], 16, 8); err == nil {
		return string([]byte{byte(code)})
	}
	if i := strings.Index("nrtba", sequence[1:]); i >= 0 {
		return "\n\r\t\b\a"[i : i+1]
	}
	return sequence[1:]
}

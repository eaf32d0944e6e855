// Package terminal makes text from files and clusters safe to show and to paste.
package terminal

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// Line returns text as one line, with control and direction characters spelt out.
func Line(text string) string {
	return Text(strings.Join(strings.Fields(text), " "))
}

// Text is like [Line], but keeps line breaks and spacing.
func Text(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && isControl(r) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func isControl(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Quoted returns JSON, or YAML that has such characters only between double quotes, with the control and direction
// characters that encoders leave as they are written as escapes. The data means the same as before.
func Quoted(data []byte) []byte {
	out := make([]byte, 0, len(data))
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r > '~' && isControl(r) {
			out = fmt.Appendf(out, `\u%04x`, r)
		} else {
			out = append(out, data[:size]...)
		}
		data = data[size:]
	}
	return out
}

// JSONLog returns a writer that passes each write, a whole record, through [Quoted].
func JSONLog(w io.Writer) io.Writer { return jsonLog{w} }

type jsonLog struct{ io.Writer }

func (l jsonLog) Write(record []byte) (int, error) {
	if _, err := l.Writer.Write(Quoted(record)); err != nil {
		return 0, err
	}
	return len(record), nil
}

// Cut shortens text to at most n characters.
func Cut(text string, n int) string {
	if runes := []rune(text); len(runes) > n {
		return string(runes[:max(n-1, 0)]) + "…"
	}
	return text
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Word returns text as a single word for a shell.
func Word(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(strings.ReplaceAll(Text(text), "\n", `\n`), "'", `'\''`) + "'"
}

// Size returns the size of the terminal that w writes to, if it does.
func Size(w io.Writer) (width, height int, ok bool) {
	file, isFile := w.(*os.File)
	if !isFile || os.Getenv("TERM") == "dumb" {
		return 0, 0, false
	}
	width, height, err := term.GetSize(int(file.Fd()))
	return width, height, err == nil && width > 0
}

// Colour is an ANSI colour.
type Colour string

// The colours in use.
const (
	Red    Colour = "31"
	Green  Colour = "32"
	Yellow Colour = "33"
	Faint  Colour = "2"
)

// Painter returns a function that colours text if w is a terminal and NO_COLOR is not set.
func Painter(w io.Writer) func(Colour, string) string {
	if _, _, ok := Size(w); !ok || os.Getenv("NO_COLOR") != "" {
		return func(_ Colour, text string) string { return text }
	}
	return func(c Colour, text string) string { return "\x1b[" + string(c) + "m" + text + "\x1b[0m" }
}

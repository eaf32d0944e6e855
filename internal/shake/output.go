package shake

import (
	"slices"
	"strings"
	"sync"
)

// outputLimit is how much of a controller's output is kept for one run, at least.
const outputLimit = 4 << 20

// output keeps the end of what is written to it.
type output struct {
	mu   sync.Mutex
	data []byte
	// fault is the offset in data at which the fault was injected.
	fault int
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.data = append(o.data, p...); len(o.data) > 2*outputLimit {
		o.data, o.fault = slices.Clone(o.data[len(o.data)-outputLimit:]), max(0, o.fault-len(o.data)+outputLimit)
	}
	return len(p), nil
}

func (o *output) markFault() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.fault = len(o.data)
}

func (o *output) all() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return string(o.data)
}

// nearFault returns the lines before and after the fault.
func (o *output) nearFault() string {
	const before, after = 10, 30
	o.mu.Lock()
	defer o.mu.Unlock()
	lines, at := strings.Split(string(o.data), "\n"), strings.Count(string(o.data[:o.fault]), "\n")
	return strings.TrimSpace(strings.Join(lines[max(0, at-before):min(len(lines), at+after)], "\n"))
}

// recoveredPanic returns the start of the first panic that controller-runtime or client-go has logged, or "".
func (o *output) recoveredPanic() string {
	lines := strings.Split(o.all(), "\n")
	return linesFrom(lines, slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "Observed a panic") }))
}

// excerptLines is the length of an excerpt that explains an exit or a panic.
const excerptLines = 12

func linesFrom(lines []string, from int) string {
	if from < 0 {
		return ""
	}
	return strings.Join(lines[from:min(len(lines), from+excerptLines)], "\n")
}

// tail returns the last lines, or the start of a Go panic.
func (o *output) tail() string {
	lines := strings.Split(strings.TrimSpace(o.all()), "\n")
	from := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(line, "panic: ") })
	if from < 0 {
		from = max(0, len(lines)-excerptLines)
	}
	return linesFrom(lines, from)
}

package cfp

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"
	"unicode"
)

// These errors end up in conditions, so their text leaves out whatever differs from one
// try to the next, such as a source port or a gateway's request ID.

// replyError is a reply other than a success.
type replyError struct {
	status     int
	text       string // as it was sent
	detail     string // for people
	kind       error
	retryAfter time.Duration
}

func newReplyError(resp *http.Response, body []byte) *replyError {
	e := &replyError{status: resp.StatusCode, retryAfter: parseRetryAfter(resp.Header.Get("Retry-After"), time.Now())}
	if strings.HasPrefix(resp.Header.Get("Content-Type"), "text/html") {
		// A gateway's page. Its 404 says nothing about the record.
		return e
	}
	detail := strings.TrimSpace(string(body))
	var problem struct{ Detail string }
	if json.Unmarshal(body, &problem) == nil {
		detail = problem.Detail
	}
	switch e.status {
	case http.StatusNotFound:
		e.kind = ErrNotFound
	case http.StatusConflict:
		e.kind = ErrConflict
	case http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		e.kind = ErrInvalid
	case http.StatusBadRequest:
		e.kind = badRequestKind(detail)
	case http.StatusUnauthorized:
		e.detail = "check the token"
	}
	if e.kind != nil {
		e.text, e.detail = detail, printable(detail)
	}
	return e
}

// badRequestKind sorts out the tutorial's server, which answers 400 to nearly everything.
func badRequestKind(detail string) error {
	switch {
	case strings.HasPrefix(detail, "could not find"), strings.HasSuffix(detail, "was not found"):
		return ErrNotFound
	case strings.HasSuffix(detail, "already exists"):
		return ErrConflict
	case strings.Contains(detail, "could not find speaker"):
		// Nothing is wrong with the proposal: it goes in once its speaker is back.
		return ErrConflict
	}
	return ErrInvalid
}

// saysMissing reports whether the reply is that of our server, or of the tutorial's, about this missing record.
func (e *replyError) saysMissing(noun, key string) bool {
	return e.text == fmt.Sprintf("%s %q was not found", noun, key) ||
		e.text == fmt.Sprintf("%s with ID '%s' was not found", noun, key) ||
		strings.HasPrefix(e.text, "could not find "+noun) && strings.Contains(e.text, key)
}

func (e *replyError) Error() string {
	text := strings.TrimSpace(fmt.Sprintf("the CFP answered %d %s", e.status, http.StatusText(e.status)))
	if e.detail != "" {
		text += ": " + e.detail
	}
	return text
}

func (e *replyError) Unwrap() error { return e.kind }

// RetryAfter is how long the service asked to be left alone, or zero.
func (e *replyError) RetryAfter() time.Duration { return e.retryAfter }

func parseRetryAfter(header string, now time.Time) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return max(at.Sub(now), 0)
	}
	return 0
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, fmt.Sprintf("%.300s", text))
}

// unreachable is a request that got no whole reply.
type unreachable struct {
	base string
	err  error
}

func (e *unreachable) Error() string {
	cause := "the connection broke, or the reply was not HTTP"
	if errors.Is(e.err, context.DeadlineExceeded) {
		cause = "no reply in time"
	} else if errors.Is(e.err, context.Canceled) {
		cause = "the call was cancelled"
	} else if errno, ok := errors.AsType[syscall.Errno](e.err); ok {
		cause = errno.Error()
	} else if _, ok := errors.AsType[*net.DNSError](e.err); ok {
		cause = "its name does not resolve"
	} else if _, ok := errors.AsType[*tls.CertificateVerificationError](e.err); ok {
		cause = "its certificate is not trusted"
	}
	return fmt.Sprintf("cannot reach the CFP at %s: %s", e.base, cause)
}

func (e *unreachable) Unwrap() error { return e.err }

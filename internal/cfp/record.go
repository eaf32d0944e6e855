// Package cfp holds the records of the call-for-papers service and a client for it.
// The service itself is in the packages server and store.
package cfp

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// The collections' paths.
const (
	SpeakersPath  = "/api/speakers"
	ProposalsPath = "/api/proposals"
)

// The values of Submission.Status.
const (
	Draft = "draft"
	Final = "final"
)

// Limits, in characters. The CRDs and the tags below repeat them.
const (
	maxID    = 400
	maxLine  = 300
	maxProse = 20000
)

var types = []string{"talk", "lightning", "tutorial", "keynote"}

// The ways in which a request is refused. The store and the client both wrap them.
var (
	ErrNotFound = errors.New("not found")
	ErrConflict = errors.New("conflict")
	ErrInvalid  = errors.New("invalid")
)

// Speaker is a person who proposes talks.
type Speaker struct {
	ID        string    `maxLength:"400" doc:"May hold one slash, which a path may spell as a dash."`
	Name      string    `maxLength:"300"`
	Bio       string    `maxLength:"20000" required:"false"`
	Email     string    `maxLength:"300"`
	Timestamp time.Time `readOnly:"true" required:"false" doc:"The time of the last write."`
}

// Proposal is a talk that a speaker offers.
type Proposal struct {
	ID         string `maxLength:"400" doc:"May hold one slash, which a path may spell as a dash."`
	Title      string `maxLength:"300" required:"false" doc:"Required once final."`
	Abstract   string `maxLength:"20000" required:"false" doc:"Required once final."`
	Type       string `enum:"talk,lightning,tutorial,keynote"`
	SpeakerID  string `maxLength:"400" doc:"The ID of a speaker that exists."`
	Final      bool   `required:"false" doc:"Stored as sent. Submission.Status decides whether a proposal is final."`
	Submission Submission
}

// Submission says how far a proposal has come.
type Submission struct {
	LastUpdate time.Time `readOnly:"true" required:"false" doc:"The time of the last write."`
	Status     string    `enum:"draft,final"`
}

// Key returns the one spelling of an ID: "default/Ada" and "default-Ada" name the same record.
func Key(id string) string { return strings.Replace(id, "/", "-", 1) }

// Same reports whether two speakers differ in nothing but the spelling of the ID and the time.
func (s Speaker) Same(other Speaker) bool { return s.content() == other.content() }

func (s Speaker) content() Speaker {
	s.ID, s.Timestamp = Key(s.ID), time.Time{}
	return s
}

// Same reports whether two proposals differ in nothing but the spelling of IDs and the time.
func (p Proposal) Same(other Proposal) bool { return p.content() == other.content() }

func (p Proposal) content() Proposal {
	p.ID, p.SpeakerID, p.Submission.LastUpdate = Key(p.ID), Key(p.SpeakerID), time.Time{}
	return p
}

// IsFinal reports whether the proposal has been submitted for good.
func (p Proposal) IsFinal() bool { return p.Submission.Status == Final }

// Validate names every field that is wrong, in an error that wraps ErrInvalid.
func (s Speaker) Validate() error {
	var f faults
	f.id("ID", s.ID)
	f.text("Name", s.Name, maxLine, true)
	f.text("Bio", s.Bio, maxProse, false)
	f.text("Email", s.Email, maxLine, true)
	return f.err()
}

// Validate names every field that is wrong, in an error that wraps ErrInvalid.
func (p Proposal) Validate() error {
	var f faults
	f.id("ID", p.ID)
	f.text("Title", p.Title, maxLine, p.IsFinal())
	f.text("Abstract", p.Abstract, maxProse, p.IsFinal())
	f.oneOf("Type", p.Type, types...)
	f.id("SpeakerID", p.SpeakerID)
	f.oneOf("Submission.Status", p.Submission.Status, Draft, Final)
	return f.err()
}

// ValidID reports whether a record could have this ID.
func ValidID(id string) bool {
	var f faults
	f.id("ID", id)
	return len(f) == 0
}

// Refuse returns an error with this text that wraps kind, one of this package's Err values.
func Refuse(kind error, format string, args ...any) error {
	return &refusal{kind, fmt.Sprintf(format, args...)}
}

type refusal struct {
	kind error
	text string
}

func (r *refusal) Error() string { return r.text }
func (r *refusal) Unwrap() error { return r.kind }

type faults []string

func (f *faults) add(format string, args ...any) { *f = append(*f, fmt.Sprintf(format, args...)) }

func (f *faults) text(field, value string, limit int, required bool) {
	switch n := utf8.RuneCountInString(value); {
	case n == 0 && required:
		f.add("%s is required", field)
	case n > limit:
		f.add("%s has %d characters: shorten it to %d", field, n, limit)
	case !utf8.ValidString(value) || strings.ContainsRune(value, 0):
		f.add("%s must be UTF-8 with no NUL character", field)
	}
}

func (f *faults) id(field, value string) {
	f.text(field, value, maxID, true)
	switch {
	case strings.Count(value, "/") > 1:
		f.add("%s may hold at most one slash", field)
	case value == "." || value == "..":
		f.add("%s must not be %q, which no path can name", field, value)
	case strings.ContainsFunc(value, unicode.IsControl):
		f.add("%s must not hold control characters", field)
	}
}

func (f *faults) oneOf(field, value string, allowed ...string) {
	if !slices.Contains(allowed, value) {
		f.add("%s must be one of %s", field, strings.Join(allowed, ", "))
	}
}

func (f faults) err() error {
	if len(f) == 0 {
		return nil
	}
	return Refuse(ErrInvalid, "%s", strings.Join(f, "; "))
}

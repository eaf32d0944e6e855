package render

import "fmt"

// FieldError says which field of an app keeps it from being rendered or allowed.
type FieldError struct {
	// Field is a path such as spec.expose[0].host.
	Field   string
	Message string
}

func (e *FieldError) Error() string { return e.Field + ": " + e.Message }

func fieldError(field, format string, args ...any) error {
	return &FieldError{field, fmt.Sprintf(format, args...)}
}

func index(field string, i int) string { return fmt.Sprintf("%s[%d]", field, i) }

package bounds

import (
	"fmt"
	"reflect"
	"strings"
)

// MaxItems is how many items all the lists of an app or a class may hold together.
const MaxItems = 20_000

// Excess says that the lists in a value hold too many items.
type Excess struct {
	// Field is the path of the longest list.
	Field   string
	Message string
}

// Lists returns nil if the lists in a typed or unstructured value, which is at path, hold at most limit items together.
func Lists(path string, value any, limit int) *Excess {
	c := count(reflect.ValueOf(value))
	if c.total <= limit {
		return nil
	}
	return &Excess{
		Field:   strings.TrimPrefix(path+c.path, "."),
		Message: fmt.Sprintf("it has %d items, and the lists in %s may have %d in all: move long data to a ConfigMap", c.longest, path, limit),
	}
}

// tally counts the items of lists. path leads to the longest one.
type tally struct {
	total, longest int
	path           string
}

func (t *tally) add(inner tally, step func() string) {
	t.total += inner.total
	if inner.longest > t.longest {
		t.longest, t.path = inner.longest, step()+inner.path
	}
}

func count(v reflect.Value) (t tally) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return count(v.Elem())
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			return t
		}
		t.total, t.longest = v.Len(), v.Len()
		for i := range v.Len() {
			t.add(count(v.Index(i)), func() string { return fmt.Sprintf("[%d]", i) })
		}
	case reflect.Map:
		for entry := v.MapRange(); entry.Next(); {
			t.add(count(entry.Value()), func() string { return "." + entry.Key().String() })
		}
	case reflect.Struct:
		for i := range v.NumField() {
			t.add(count(v.Field(i)), func() string { return strings.TrimSuffix("."+jsonName(v.Type().Field(i)), ".") })
		}
	}
	return t
}

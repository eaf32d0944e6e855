package manifest

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"
	"pgregory.net/rapid"
	kubectlyaml "sigs.k8s.io/yaml"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line can choose another
	os.Exit(m.Run())
}

func values(depth int) *rapid.Generator[any] {
	options := []*rapid.Generator[any]{
		rapid.StringMatching(`[ -~\né😀]{0,12}`).AsAny(), rapid.Int64().AsAny(), rapid.Bool().AsAny(),
		rapid.SampledFrom([]any{nil, 0.5, "yes", "0755", "1e3", "2001-01-01", "~"}),
	}
	if depth > 0 {
		options = append(options,
			rapid.SliceOfN(values(depth-1), 1, 3).AsAny(),
			rapid.MapOfN(rapid.StringMatching(`[a-z./]{1,5}`), values(depth-1), 1, 3).AsAny())
	}
	return rapid.OneOf(options...)
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := map[string]any{"apiVersion": "v1", "kind": "A", "spec": values(3).Draw(t, "spec")}
		for _, marshal := range []func(any) ([]byte, error){json.Marshal, kubectlyaml.Marshal} {
			data, err := marshal(want)
			if err != nil {
				t.Fatal(err)
			}
			objects, err := Parse("f", data)
			if err != nil {
				t.Fatalf("%v in\n%s", err, data)
			}
			if diff := cmp.Diff(want, objects[0].Object); diff != "" {
				t.Fatalf("%s in\n%s", diff, data)
			}
		}
	})
}

func TestUnquotedValuesMeanWhatTheyMeanToKubectl(t *testing.T) {
	scalars := rapid.OneOf(
		rapid.StringMatching(`[-+]?(0[xob]?)?[0-9_]{1,4}(\.[0-9]{0,2})?(e[0-9])?`),
		rapid.SampledFrom(strings.Fields("y N yes No ON off True FALSE null ~ 2001-01-01 2001-01-01T00:00:00Z 12:30 1.2.3 500m")),
	)
	rapid.Check(t, func(t *rapid.T) {
		data := []byte("apiVersion: v1\nkind: A\nvalue: " + scalars.Draw(t, "value"))
		var want map[string]any
		asJSON, err := kubectlyaml.YAMLToJSON(data)
		if err := errors.Join(err, utiljson.Unmarshal(asJSON, &want)); err != nil {
			t.Fatal(err)
		}
		objects, err := Parse("f", data)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, objects[0].Object); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestDamagedFilesGiveObjectsOrAPlacedError(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"", "\n", "\t", "- ", ": ", "{", "[", "]", "\"", "&a ", "*a", "<<: ", "---\n", "\x00", "\xff", "List\nitems: ", "? "})
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{deployment, `{"apiVersion":"v1","kind":"List","items":[{"apiVersion":"v1","kind":"Pod"}]}`}).Draw(t, "file")
		for range rapid.IntRange(1, 4).Draw(t, "edits") {
			at := rapid.IntRange(0, len(text)).Draw(t, "at")
			text = text[:at] + pieces.Draw(t, "piece") + text[min(len(text), at+rapid.IntRange(0, 5).Draw(t, "cut")):]
		}
		objects, err := Parse("f", []byte(text))
		if err == nil {
			err = NewSchemas(scheme.Scheme).Check(objects...)
		}
		if placed := (*Error)(nil); err != nil && (!errors.As(err, &placed) || placed.Line < 1) {
			t.Fatalf("error without a line: %v", err)
		}
		for _, o := range objects {
			o.Desired() // panics on a value that is not JSON
		}
	})
}

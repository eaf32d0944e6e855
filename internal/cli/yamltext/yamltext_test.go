package yamltext

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
)

func TestKubectlReadsBackWhatWasWritten(t *testing.T) {
	texts := rapid.OneOf(rapid.String(), rapid.StringMatching(`[-a1 \n\t:#,\[{?'"|>*&!%@]{0,6}`),
		rapid.SampledFrom([]string{"yes", "No", "y", "on", "~", "null", "0x1f", "1e3", "1_000", "12:30", "0o7", "010", ".inf", "2026-01-01", "<<", "a: b", "a?"}))
	rapid.Check(t, func(t *rapid.T) {
		want := map[string]map[string][]string{"data": rapid.MapOfN(texts.Filter(func(s string) bool { return s != "<<" }), rapid.SliceOfN(texts, 1, 3), 1, 3).Draw(t, "data")}
		data, err := encode(want, rapid.Bool().Draw(t, "compact"))
		if err != nil {
			t.Fatal(err)
		}
		// Into an untyped value, so that the reader cannot turn a number back into text.
		var got, untyped any
		plain, _ := json.Marshal(want)
		if err := errors.Join(yaml.Unmarshal(data, &got), json.Unmarshal(plain, &untyped)); err != nil {
			t.Fatalf("%v in\n%s", err, data)
		}
		if diff := cmp.Diff(untyped, got); diff != "" {
			t.Fatalf("%s\n%s", data, diff)
		}
	})
}

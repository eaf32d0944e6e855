package children

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
)

func TestBatchesStopAfterTheFirstThatFails(t *testing.T) {
	for _, c := range []struct{ n, failing, calls int }{{10, -1, 10}, {10, 0, 1}, {100, 3, 7}, {1000, -1, maxBurst}} {
		var calls atomic.Int64
		err := InBatches(c.n, func(i int) error {
			if calls.Add(1); i == c.failing {
				return errors.New("over quota")
			}
			return nil
		})
		if int(calls.Load()) != c.calls || (err != nil) != (c.failing >= 0) {
			t.Errorf("%+v: got %d calls and %v", c, calls.Load(), err)
		}
	}
}

func TestTheHashOfASecretCoversOnlyItsKeys(t *testing.T) {
	for name, secret := range map[string]map[string]any{
		"data":       {"data": map[string]any{"a": "MQ==", "b": "Mg=="}},
		"stringData": {"stringData": map[string]any{"a": "1", "b": "3"}},
		"both":       {"data": map[string]any{"b": "Mg=="}, "stringData": map[string]any{"a": "4"}},
	} {
		foldStringData(secret)
		if got := fmt.Sprint(withoutValues(secret)); got != "map[data:[a b]]" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

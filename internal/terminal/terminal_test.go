package terminal

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"strings"
	"testing"
)

func TestNoDirectionCharacterGetsThrough(t *testing.T) {
	const controls = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069\u009b\x7f"
	var log bytes.Buffer
	slog.New(slog.NewJSONHandler(JSONLog(&log), nil)).Info("é" + controls)
	for name, got := range map[string]string{"Line": Line(controls), "Text": Text(controls), "Word": Word(controls), "JSONLog": log.String()} {
		if strings.ContainsAny(got, controls) {
			t.Errorf("%s gives %q", name, got)
		}
	}
	var record struct{ Msg string }
	if err := json.Unmarshal(log.Bytes(), &record); err != nil || record.Msg != "é"+controls {
		t.Errorf("the log reads back as %q: %v", record.Msg, err)
	}
}

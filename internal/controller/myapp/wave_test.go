package myapp

import (
	"fmt"
	"slices"
	"testing"

	"k8s.io/apimachinery/pkg/util/intstr"
	"pgregory.net/rapid"
)

// Apps move when the stored wave lets them, finish in any order, and the class changes at any time.
func TestAWaveNeverExceedsItsLimitOrSpreadsABadChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(1, 4).Draw(t, "limit")
		apps := make([]appState, rapid.IntRange(1, 12).Draw(t, "apps"))
		for i := range apps {
			apps[i] = appState{name: fmt.Sprintf("%02d", i), pin: "good", health: ready}
		}
		target := "good"
		var wave []member
		step := func() {
			wave = plan(slices.Clone(apps), wave, change{target: target, limit: new(intstr.FromInt(limit))}).wave
		}
		advance := func(app *appState) {
			switch {
			case app.pin != target && slices.ContainsFunc(wave, func(m member) bool { return m.Name == app.name }):
				app.pin, app.health = target, rolling
			case app.health == rolling && app.pin[0] == 'b':
				app.health = stalled
			case app.health == rolling:
				app.health = ready
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"class": func(t *rapid.T) {
				target = rapid.SampledFrom([]string{"good", "good2", "bad", "bad2"}).Draw(t, "target")
				step()
			},
			"plan":   func(*rapid.T) { step() },
			"an app": func(t *rapid.T) { advance(&apps[rapid.IntRange(0, len(apps)-1).Draw(t, "app")]) },
			"": func(t *rapid.T) {
				if down := slices.DeleteFunc(slices.Clone(apps), func(a appState) bool { return a.health == ready }); len(down) > limit {
					t.Fatalf("%v are not ready, with a limit of %d", down, limit)
				}
			},
		})

		target = "good"
		for range 3 * (len(apps) + 1) {
			step()
			for i := range apps {
				advance(&apps[i])
			}
		}
		if step(); len(wave) > 0 || slices.ContainsFunc(apps, func(a appState) bool { return a.pin != target || a.health != ready }) {
			t.Fatalf("after a revert: wave %v, apps %v", wave, apps)
		}
	})
}

// One change is bad only in production, so that a wave may be stopped there when the next change comes.
func TestNoChangeReachesAStageBeforeTheEarlierOnesOrDuringAPause(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(1, 3).Draw(t, "limit")
		apps := make([]appState, rapid.IntRange(1, 8).Draw(t, "apps"))
		for i := range apps {
			apps[i] = appState{name: fmt.Sprint(i), pin: "stable", health: ready, stage: rapid.IntRange(0, 2).Draw(t, "stage")}
		}
		c, stable := change{target: "stable", limit: new(intstr.FromInt(limit))}, "stable"
		var wave []member
		step := func() {
			c.isRevert = c.target == stable
			p := plan(slices.Clone(apps), wave, c)
			if wave = p.wave; len(p.wave)+len(p.slow) == 0 && !p.paused {
				stable = c.target
			}
		}
		advance := func(t *rapid.T, app *appState) {
			switch {
			case app.pin != c.target && slices.ContainsFunc(wave, func(m member) bool { return m.Name == app.name && !m.Waits }):
				behind := slices.ContainsFunc(apps, func(a appState) bool { return a.stage < app.stage && (a.pin != c.target || a.health != ready) })
				if !c.isRevert && (behind || c.paused) {
					t.Fatalf("%v moves to %+v, among %v", *app, c, apps)
				}
				app.pin, app.health = c.target, rolling
			case app.health == rolling && (app.pin == "bad" || app.pin == "late" && app.stage == 2):
				app.health = stalled
			case app.health == rolling:
				app.health = ready
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"class": func(t *rapid.T) {
				c.target, c.paused = rapid.SampledFrom([]string{"stable", "good", "bad", "late"}).Draw(t, "target"), rapid.IntRange(0, 3).Draw(t, "pause") == 3
				step()
			},
			"plan":   func(*rapid.T) { step() },
			"an app": func(t *rapid.T) { advance(t, &apps[rapid.IntRange(0, len(apps)-1).Draw(t, "app")]) },
			"all apps": func(t *rapid.T) {
				for i := range apps {
					advance(t, &apps[i])
				}
				step()
			},
			"": func(t *rapid.T) {
				for stage := range 3 {
					if down := slices.DeleteFunc(slices.Clone(apps), func(a appState) bool { return a.health == ready || a.stage != stage }); len(down) > limit {
						t.Fatalf("%v are not ready, with a limit of %d", down, limit)
					}
				}
			},
		})

		c.target, c.paused = "fix", false
		for range 3 * (len(apps) + 1) {
			step()
			for i := range apps {
				advance(t, &apps[i])
			}
		}
		if step(); stable != "fix" || slices.ContainsFunc(apps, func(a appState) bool { return a.pin != "fix" || a.health != ready }) {
			t.Fatalf("after a fix: wave %v, apps %v", wave, apps)
		}
	})
}

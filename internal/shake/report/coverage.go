package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/settle-k8s/settle/internal/shake/explore"
	"github.com/settle-k8s/settle/internal/shake/faults"
	"github.com/settle-k8s/settle/internal/terminal"
)

// Coverage says how much of one sort of fault was tried. Faults that differ only in the name of an object, or in
// which of several like writes they hit, are one class.
type Coverage struct {
	Sort string `json:"sort"`
	// Chosen is false for a sort that --faults leaves out.
	Chosen     bool `json:"chosen"`
	Classes    int  `json:"classes"`
	ClassesRun int  `json:"classesRun"`
	Faults     int  `json:"faults"`
	FaultsRun  int  `json:"faultsRun"`
}

// Cover works out the coverage of the faults from the runs.
func (r *Report) Cover(possible []faults.Planned, chosen []string) {
	for _, choice := range faults.Choices() {
		classes := map[string]string{}
		for _, p := range possible {
			if p.Choice() == choice {
				classes[p.ID()] = p.Class().ID()
			}
		}
		r.cover(Coverage{Sort: choice, Chosen: slices.Contains(chosen, choice)}, classes)
	}
}

// CoverTrials adds the coverage of the trials.
func (r *Report) CoverTrials(planned []explore.Trial) {
	for _, sort := range explore.Sorts() {
		classes := map[string]string{}
		for _, t := range planned {
			if t.Sort == sort {
				classes[t.ID()] = t.Class()
			}
		}
		r.cover(Coverage{Sort: explore.Prefix + string(sort), Chosen: true}, classes)
	}
}

// cover adds an entry for one sort, given the class of each of its IDs. What was not reached covers nothing.
func (r *Report) cover(c Coverage, classOf map[string]string) {
	run, classesRun := sets.New[string](), sets.New[string]()
	for _, result := range r.Runs {
		if class, found := classOf[result.Fault]; found && result.Outcome != NotRun && result.Outcome != NotReached {
			run.Insert(result.Fault)
			classesRun.Insert(class)
		}
	}
	c.Faults, c.FaultsRun = len(classOf), len(run)
	if c.Classes, c.ClassesRun = len(sets.New(slices.Collect(maps.Values(classOf))...)), len(classesRun); c.Faults > 0 {
		r.Coverage = append(r.Coverage, c)
	}
}

// Planned returns the IDs of the faults in their order, one to a line.
func (r *Report) Planned() string {
	var text strings.Builder
	for _, result := range r.Runs {
		if result.Fault != faults.None {
			text.WriteString(terminal.Line(result.Fault) + "\n")
		}
	}
	return text.String()
}

// coverageText says which classes were tried, and how to try the sorts that were not chosen.
func (r *Report) coverageText() (text string) {
	var tried, others []string
	for _, c := range r.Coverage {
		switch {
		case c.Chosen:
			tried = append(tried, fmt.Sprintf("%s %d of %d", c.Sort, c.ClassesRun, c.Classes))
		case c.Sort != faults.Upgrade:
			others = append(others, c.Sort)
		}
	}
	if len(tried) > 0 {
		text = "Classes of fault tried: " + strings.Join(tried, ", ") + ".\n"
	}
	if len(others) > 0 {
		text += "Not chosen: " + strings.Join(others, ", ") + ". To try them too, set --faults to all.\n"
	}
	return text
}

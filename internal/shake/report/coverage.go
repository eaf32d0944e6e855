package report

import (
	"fmt"
	"slices"
	"strings"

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

// Cover works out the coverage from the runs. A fault that was not reached covers nothing.
func (r *Report) Cover(possible []faults.Planned, chosen []string) {
	run := map[string]bool{}
	for _, result := range r.Runs {
		run[result.Fault] = run[result.Fault] || result.Outcome != NotRun && result.Outcome != NotReached
	}
	for _, choice := range faults.Choices() {
		c := Coverage{Sort: choice, Chosen: slices.Contains(chosen, choice)}
		classes, classesRun := map[faults.Fault]bool{}, map[faults.Fault]bool{}
		for _, p := range possible {
			if p.Choice() != choice {
				continue
			}
			c.Faults, classes[p.Class()] = c.Faults+1, true
			if run[p.ID()] {
				c.FaultsRun, classesRun[p.Class()] = c.FaultsRun+1, true
			}
		}
		if c.Classes, c.ClassesRun = len(classes), len(classesRun); c.Faults > 0 {
			r.Coverage = append(r.Coverage, c)
		}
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

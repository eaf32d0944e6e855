package faults

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
)

// hash depends on nothing but its arguments, so that machines whose plans differ a little still agree.
func hash(seed uint64, f Fault) uint64 {
	sum := sha256.Sum256(fmt.Append(nil, seed, f.ID()))
	return binary.BigEndian.Uint64(sum[:])
}

// InShard reports whether the fault belongs to this one of so many shards, counted from 1.
func (f Fault) InShard(shard, shards int) bool { return hash(0, f)%uint64(shards) == uint64(shard-1) }

// Order puts the faults that are most likely to find a new bug first. One fault of each class comes before the
// second of any. Within such a round the sorts take turns, and each prefers a place in the scenario that has
// had few faults so far. The seed settles ties.
func Order(planned []Planned, seed uint64) (ordered []Fault) {
	ties := map[Fault]uint64{}
	for _, p := range planned {
		ties[p.Fault] = hash(seed, p.Fault)
	}
	planned = slices.SortedFunc(slices.Values(planned), func(a, b Planned) int {
		return cmp.Or(cmp.Compare(a.delay, b.delay), cmp.Compare(ties[a.Fault], ties[b.Fault]))
	})
	var rounds []map[string][]Planned
	taken := map[Fault]int{}
	for _, p := range planned {
		round := taken[p.Class()]
		if taken[p.Class()]++; round == len(rounds) {
			rounds = append(rounds, map[string][]Planned{})
		}
		rounds[round][p.Choice()] = append(rounds[round][p.Choice()], p)
	}

	hits := map[Fault]int{}
	place := func(p Planned) Fault { return Fault{Phase: p.Phase, Verb: p.Verb, Target: p.Class().Target} }
	for _, round := range rounds {
		for len(round) > 0 {
			for _, choice := range Choices() {
				left := round[choice]
				if len(left) == 0 {
					delete(round, choice)
					continue
				}
				best := slices.MinFunc(left, func(a, b Planned) int { return cmp.Compare(a.delay+hits[place(a)], b.delay+hits[place(b)]) })
				hits[place(best)]++
				ordered, round[choice] = append(ordered, best.Fault), slices.DeleteFunc(left, func(p Planned) bool { return p == best })
			}
		}
	}
	return ordered
}

package cyberpunk

import (
	"crypto/sha256"
	"fmt"

	"xfmount/internal/index"
)

// plan is the sources and name lists as they lie on disk at one moment.
type plan struct {
	groups  []group // in load order
	lists   []nameList
	origins []string // the sources as the user named them
	game    string
	written []uint64 // what has been packed, which stays listed whatever Options.Only says
	issues
}

// issues is what went wrong with the sources.
type issues struct {
	problems []error
	// refusal is the first problem with something that the user named. It stops Open, but not a running mount.
	refusal error
}

func (i *issues) add(problem error, named bool) {
	i.problems = append(i.problems, problem)
	if named && i.refusal == nil {
		i.refusal = problem
	}
}

// group is neighbours in the load order that are indexed together. The target, the
// mods and the game are apart, so that a change to one leaves the index of those below.
type group struct {
	kind    groupKind
	origins []string
	layers  []layer
}

type groupKind int

const (
	targetGroup groupKind = iota
	modGroup
	gameGroup
	// hiddenGroup is the game behind the sources.
	hiddenGroup
)

// layer is a source in its place in the load order.
type layer struct {
	*source
	// named is set if the user named this very file.
	named bool
	doubt string
}

type nameList struct {
	path  string
	stamp index.Key
	size  int64
	named bool
	table *index.Table // set in a state
}

// signature changes with anything in the plan, the target counted or not.
func (p *plan) signature(withTarget bool) index.Key {
	digest := sha256.New()
	for _, g := range p.groups {
		if g.kind == targetGroup && !withTarget {
			continue
		}
		for _, l := range g.layers {
			digest.Write(append(l.stamp[:], byte(g.kind)))
		}
	}
	for _, list := range p.lists {
		digest.Write(list.stamp[:])
	}
	fmt.Fprint(digest, p.problems)
	return index.Key(digest.Sum(nil))
}

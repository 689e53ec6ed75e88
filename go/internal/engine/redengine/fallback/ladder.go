// Package fallback steps down from forms that nobody has seen RedEngine run to forms that someone has.
//
// Work is tried in the boldest style left. When the engine fails it, one suspect form after another is given up.
// If that helps, the last step is kept for later work. If not, nothing is kept, and the error is that of
// the plainest attempt, so no unobserved form is its cause.
package fallback

import (
	"iter"
	"slices"
	"strings"
	"sync"

	"rxdb/go/internal/engine"
)

// chanceWindow is within how many tries a failure must come again not to be taken for chance.
const chanceWindow = 8

// State is what a Ladder has learnt.
type State struct {
	Style Style
	Taken []engine.Fallback
}

// Ladder holds the style for one database. Several goroutines may use it.
type Ladder struct {
	curable func(error) bool

	mutex       sync.Mutex
	state       State
	sinceChance int
}

// New starts from a state. curable tells the engine's failures from those that no other form would mend.
func New(state State, curable func(error) bool) *Ladder {
	return &Ladder{state: state, curable: curable, sinceChance: chanceWindow}
}

// State is a copy of what has been learnt so far.
func (l *Ladder) State() State {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return State{Style: l.state.Style, Taken: slices.Clone(l.state.Taken)}
}

// Style is the boldest that is left.
func (l *Ladder) Style() Style {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.state.Style
}

// Steps lists fixed steps for Try.
func Steps(steps ...Step) iter.Seq[Step] { return slices.Values(steps) }

// Try runs work in a style and, for as long as it fails, after each further step.
func (l *Ladder) Try(style Style, steps iter.Seq[Step], work func(Style) error) error {
	err := work(style)
	if err == nil {
		l.succeeded()
		return nil
	}
	for step := range steps {
		if !l.curable(err) {
			break
		}
		plainer := style
		step.apply(&plainer)
		changesNothing := plainer == style && !step.curesChance
		if changesNothing || (step.Suspect != nil && !step.Suspect(err)) {
			continue
		}
		cause := err
		style = plainer
		if err = work(style); err == nil {
			l.Keep(step, cause)
			return nil
		}
	}
	return err
}

func (l *Ladder) succeeded() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.sinceChance++
}

// Keep takes a step for good, because it mended a failure.
func (l *Ladder) Keep(step Step, cause error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if step.curesChance {
		isRare := l.sinceChance >= chanceWindow
		l.sinceChance = 0
		if isRare {
			return
		}
	}
	step.apply(&l.state.Style)
	sameForm := func(taken engine.Fallback) bool { return taken.Form == step.Form }
	if !slices.ContainsFunc(l.state.Taken, sameForm) {
		firstLine, _, _ := strings.Cut(cause.Error(), "\n") // the rest is whatever the engine printed
		taken := engine.Fallback{Form: step.Form, Instead: step.Instead, Cause: firstLine}
		l.state.Taken = append(l.state.Taken, taken)
	}
}

// Package worker runs RedEngine in child processes, so that its crashes, hangs and
// leaks end only a worker. Requests go over a worker's stdin and replies over a pipe
// of their own, which nothing that the engine prints can reach.
package worker

import (
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/redengine/binding"
	"rxdb/go/internal/engine/redengine/freq"
)

// Setup is the first message to a worker.
type Setup struct {
	Library string
	// Database is the dictionary to open, or "" to load the engine only.
	Database string
	// Encoding is the code page of text values, or "" for UTF-8, and of labels that are not UTF-8.
	Encoding string
}

// Greeting is what a worker found once it was set up.
type Greeting struct {
	Version          string
	CanCloseSessions bool
	Entities         []binding.Entity
}

// Program is SPC text, with what to make of each of its outputs.
type Program struct {
	Text    string
	Outputs []Output
	// Selects says that the text has a SELECTION.
	Selects bool
	// Fresh asks for a process that has run nothing, and Alone for no other process from now on.
	Fresh, Alone bool
	// KeepSession says not to call redc_session_close.
	KeepSession bool
}

// Output is a FREQ of the given shape or, with Numbers, a table of unknown layout
// whose numeric fields are returned as one dimension of reals.
type Output struct {
	freq.Shape
	Numbers bool
}

// reply carries one output's cells, or else ends a request.
type reply struct {
	Cells   *freq.Cells
	Outline outline

	Greeting Greeting
	Warnings []string
	Resident int64 // bytes
	Kind     fault.Kind
	Message  string
}

func (r *reply) err() error {
	if r.Kind == "" {
		return nil
	}
	return fault.New(r.Kind, "%s", r.Message)
}

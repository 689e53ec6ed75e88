// Package open opens what a user names: a dictionary, a folder or a ZIP file, with the right engine.
package open

import (
	"context"
	"strings"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/classic"
	"rxdb/go/internal/engine/redengine"
	"rxdb/go/internal/model/schema"
)

// Request says what to open. Its Path may also be a folder, a ZIP file or a path within one.
type Request struct {
	engine.Options
	schema.Reading
	// Engine is "native", "redengine" or, to go by the dictionary's extension, empty.
	Engine string `json:"engine"`
}

// Source is an open database.
type Source struct {
	Database engine.Database
	// Path is the dictionary as the user would name it, even where it was unpacked to be read.
	Path string
	// Options are those that the engine was given.
	Options engine.Options

	// The rest is set if the database came in an archive.
	archive  *archive
	scratch  *durable.Scratch
	unpacked string
}

// Database finds the dictionary and opens it.
func Database(ctx context.Context, request Request) (_ *Source, err error) {
	durable.SweepScratch()
	s := &Source{Options: request.Options}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	if err := s.locate(ctx, request.Path); err != nil {
		return nil, err
	}
	database, err := s.openWith(ctx, request.Engine)
	if err != nil {
		return nil, err
	}
	s.Database = database
	if err := database.Schema().DecideForDatabase(request.Reading); err != nil {
		return nil, err
	}
	if s.archive != nil {
		if err := s.archive.refuseRepeats(s.unpacked, database.Files(nil)...); err != nil {
			return nil, err
		}
	}
	return s, nil
}

func (s *Source) openWith(ctx context.Context, engineName string) (engine.Database, error) {
	closedFormat := extension(s.Options.Path) == ".rxdb"
	name := strings.ToLower(engineName)
	switch {
	case name == "redengine", name == "" && closedFormat:
		return redengine.Open(ctx, s.Options)
	case name != "native" && name != "":
		return nil, fault.New(fault.Usage, "there is no engine %q; the engines are native and redengine", engineName)
	case closedFormat:
		return nil, fault.New(fault.Usage,
			"only RedEngine reads %s; leave `engine` out or use `engine=\"redengine\"`", s.Path)
	}
	return classic.Open(ctx, s.Options)
}

// Changed reports whether the files have changed since they were opened.
func (s *Source) Changed() bool {
	if s.archive != nil {
		before := s.archive.outermost
		if now, err := engine.Stat(before.Path, before.Name); err == nil && now != before {
			return true
		}
	}
	return engine.Unchanged(s.Database) != nil || s.Database.FilesArrived()
}

// Close closes the database and removes what was unpacked.
func (s *Source) Close() {
	if s.Database != nil {
		s.Database.Close()
	}
	if s.scratch != nil {
		s.scratch.Remove()
	}
}

// Package source opens what a user names: a dictionary, a folder or a ZIP file, with the right engine.
package source

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/classic"
	"rxdb/go/internal/engine/redengine"
	"rxdb/go/internal/fault"
)

// Request says what to open. Its Path may also be a folder, a ZIP file or a path within one.
type Request struct {
	engine.Options
	// Engine is "native", "redengine" or, to go by the dictionary's extension, empty.
	Engine string `json:"engine"`
}

// Source is an open database.
type Source struct {
	Database engine.Database
	// Path is the dictionary as the user would name it, even where it was unpacked to be read.
	Path string

	unpacked string // a temporary folder, if the database came in an archive
	archive  engine.File
}

// Open finds the dictionary and opens it.
func Open(ctx context.Context, request Request) (_ *Source, err error) {
	s := &Source{}
	defer func() {
		if err != nil {
			s.Close()
		}
	}()
	options := request.Options
	if options.Path, err = s.locate(ctx, request.Path); err != nil {
		return nil, err
	}
	closedFormat := extension(options.Path) == ".rxdb"
	switch name := strings.ToLower(request.Engine); {
	case name == "redengine" || name == "" && closedFormat:
		s.Database, err = redengine.Open(ctx, options)
	case name != "native" && name != "":
		err = fault.New(fault.Usage, "there is no engine %q; the engines are native and redengine", request.Engine)
	case closedFormat:
		err = fault.New(fault.Usage, "only RedEngine reads %s; leave the engine out or choose redengine", s.Path)
	default:
		s.Database, err = classic.Open(ctx, options)
	}
	if err != nil {
		s.Database = nil
		return nil, err
	}
	return s, nil
}

// locate sets s.Path, and returns where the dictionary can be read.
func (s *Source) locate(ctx context.Context, path string) (_ string, err error) {
	if archive, within, ok := splitArchive(path); ok {
		if s.archive, err = engine.Stat(archive, archive); err != nil {
			return "", err
		}
		if s.unpacked, err = os.MkdirTemp("", "rxdb-zip-"); err != nil {
			return "", fault.New(fault.Output, "cannot make a temporary folder to unpack %s: %w", archive, err)
		}
		within, err = unpack(ctx, archive, within, s.unpacked)
		s.Path = filepath.Join(archive, within)
		return filepath.Join(s.unpacked, within), err
	}
	info, err := os.Stat(path)
	switch s.Path = path; {
	case errors.Is(err, os.ErrNotExist):
		return "", fault.New(fault.DatabaseOpen, "there is no file or folder %s", path)
	case err != nil:
		return "", fault.New(fault.DatabaseOpen, "cannot open the database: %w", err)
	case info.IsDir():
		name, err := findDictionary(os.DirFS(path), ".", path)
		s.Path = filepath.Join(path, name)
		return s.Path, err
	}
	return path, nil
}

// Changed reports whether the files have changed since they were opened.
func (s *Source) Changed() bool {
	if s.unpacked != "" {
		if now, err := engine.Stat(s.archive.Path, s.archive.Name); err == nil && now != s.archive {
			return true
		}
	}
	return engine.Unchanged(s.Database) != nil || classic.FilesArrived(s.Database)
}

// Close closes the database and removes what was unpacked.
func (s *Source) Close() {
	if s.Database != nil {
		s.Database.Close()
	}
	if s.unpacked != "" {
		os.RemoveAll(s.unpacked)
	}
}

package open

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
)

// locate finds the dictionary in what the user named, unpacks it if need be, and sets the paths of s.
func (s *Source) locate(ctx context.Context, named string) error {
	f := &finder{}
	defer func() {
		f.closeArchives()
		s.scratch = f.scratch
	}()
	found, err := f.start(ctx, named)
	switch {
	case errors.Is(err, errNoDatabase):
		return f.explainAbsence(named)
	case err != nil:
		return err
	case found == nil:
		s.Path = named
		return nil
	}
	s.Path = found.show(found.dictionary)
	if found.archive == nil {
		s.Options.Path = s.Path
		s.Options.Top, err = filepath.Abs(named)
		return fault.Wrap(fault.DatabaseOpen, err, "cannot find %s", named)
	}
	s.archive = found.archive
	s.Options.Archive = []engine.File{{Path: s.Path}, s.archive.outermost}
	if s.unpacked, err = f.scratchPath(); err != nil {
		return err
	}
	s.Options.Path = filepath.Join(s.unpacked, found.dictionary)
	s.Options.Top = filepath.Join(s.unpacked, found.top)
	if err := s.archive.unpack(ctx, found.top, found.dictionary, s.unpacked); err != nil {
		return err
	}
	return s.archive.refuseRepeats(s.unpacked, engine.File{Path: s.Options.Path})
}

// start searches what the user named. The finding is nil if that is a plain file, to be read as a dictionary.
func (f *finder) start(ctx context.Context, named string) (*finding, error) {
	onDisk, within, info := existingPart(named, os.Stat)
	if info != nil && !info.IsDir() {
		folder, name := filepath.Split(onDisk)
		c := folderAt(filepath.Clean(folder))
		if formatOf(c.files, name) != notAnArchive {
			return f.enter(ctx, c, name, within)
		}
	}
	info, err := os.Stat(named)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil, fault.New(fault.DatabaseOpen, "there is no file or folder %s", named)
	case err != nil:
		return nil, fault.New(fault.DatabaseOpen, "cannot open the database: %w", err)
	case info.IsDir():
		return f.search(ctx, folderAt(named), ".")
	}
	return nil, nil
}

func folderAt(dir string) *container { return &container{files: os.DirFS(dir), shown: dir} }

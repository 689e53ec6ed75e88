package open

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zip"

	"rxdb/go/internal/base/durable"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/unzip"
)

// Limits on all the archives of one search together, far above any real census.
const (
	maxArchiveFiles = 200_000
	maxArchiveBytes = 200 << 30
	maxNesting      = 4
)

// archive is an open ZIP file, whose entries are files with clean and distinct names.
type archive struct {
	*zip.ReadCloser
	shown string
	// outermost is the file on disk that the archive is, or lies in.
	outermost engine.File
	// repeated has the names that the ZIP file gives to different contents. The first of each is kept.
	repeated []string
}

// openArchive opens a ZIP file that a container holds. The finder closes it.
func (f *finder) openArchive(ctx context.Context, c *container, name string) (*container, error) {
	a := &archive{shown: c.show(name)}
	if c.nesting == maxNesting {
		return nil, fault.New(fault.DatabaseOpen, "%s lies within %d ZIP files; unzip it and open the folder",
			a.shown, maxNesting)
	}
	onDisk, err := f.reach(ctx, c, name)
	if err != nil {
		return nil, err
	}
	if c.archive != nil {
		a.outermost = c.archive.outermost
	} else {
		a.outermost, err = engine.Stat(onDisk, onDisk)
	}
	if err != nil {
		return nil, err
	}
	if a.ReadCloser, err = zip.OpenReader(onDisk); err != nil {
		return nil, fault.New(fault.DatabaseOpen,
			"%s is not a readable ZIP file (%w); if it was downloaded, fetch it again", a.shown, err)
	}
	f.archives = append(f.archives, a)
	f.entries += len(a.File)
	for _, file := range a.File {
		f.bytes += float64(file.UncompressedSize64)
	}
	if f.beyondLimits() {
		return nil, fault.New(fault.DatabaseOpen,
			"%s is beyond the limits of %d files and %d GiB; unzip it and open the folder",
			a.shown, maxArchiveFiles, maxArchiveBytes>>30)
	}
	if err := a.cleanNames(); err != nil {
		return nil, err
	}
	a.dropFolders()
	a.dropRepeats()
	return &container{files: a, shown: a.shown, archive: a, nesting: c.nesting + 1}, nil
}

func (f *finder) beyondLimits() bool { return f.entries > maxArchiveFiles || f.bytes > maxArchiveBytes }

// reach returns where a container's file can be read on disk.
func (f *finder) reach(ctx context.Context, c *container, name string) (string, error) {
	a := c.archive
	if a == nil {
		return c.show(name), nil
	}
	if slices.Contains(a.repeated, name) {
		return "", a.ambiguous(name)
	}
	target, err := f.scratchPath()
	if err != nil {
		return "", err
	}
	entry := slices.IndexFunc(a.File, func(file *zip.File) bool { return file.Name == name })
	return target, a.unpackFile(ctx, a.File[entry], target)
}

// scratchPath returns an unused path in the finder's temporary folder. It is short, for the sake of Windows.
func (f *finder) scratchPath() (_ string, err error) {
	if f.scratch == nil {
		if f.scratch, err = durable.NewScratch("zip"); err != nil {
			return "", err
		}
	}
	f.scratchPaths++
	return filepath.Join(f.scratch.Dir, strconv.Itoa(f.scratchPaths)), nil
}

func (f *finder) closeArchives() {
	for _, a := range f.archives {
		a.Close()
	}
}

// cleanNames decodes the entries' names in place, and refuses any that would leave the folder.
func (a *archive) cleanNames() error {
	for _, file := range a.File {
		name := unzip.Name(file)
		// As for unzip, a leading slash is the top of the archive.
		file.Name = path.Clean(strings.TrimLeft(name, "/"))
		if !filepath.IsLocal(file.Name) {
			return fault.New(fault.DatabaseOpen, "%s holds the path %q, which leads outside it", a.shown, name)
		}
		if strings.HasSuffix(name, "/") {
			file.SetMode(fs.ModeDir)
		}
	}
	return nil
}

// dropFolders drops the entries of folders, marked as such or not. The files' names imply them.
func (a *archive) dropFolders() {
	folders := map[string]bool{".": true}
	for _, file := range a.File {
		for folder := path.Dir(file.Name); !folders[folder]; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	a.File = slices.DeleteFunc(a.File, func(file *zip.File) bool { return folders[file.Name] || file.Mode().IsDir() })
}

func (a *archive) dropRepeats() {
	firsts := map[string]*zip.File{}
	var distinct []*zip.File
	for _, file := range a.File {
		first := firsts[file.Name]
		switch {
		case first == nil:
			firsts[file.Name] = file
			distinct = append(distinct, file)
		case first.CRC32 != file.CRC32 || first.UncompressedSize64 != file.UncompressedSize64:
			a.repeated = append(a.repeated, file.Name)
		}
	}
	a.File = distinct
}

func (a *archive) ambiguous(name string) error {
	return fault.New(fault.DatabaseOpen, "%s is ambiguous: it holds %s more than once, with different contents; "+
		"unzip it, keep the right one and open the folder", a.shown, name)
}

package source

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
	"golang.org/x/text/encoding/charmap"

	"rxdb/go/internal/fault"
	"rxdb/go/internal/parallel"
)

// Limits on an archive, far above any real census.
const (
	maxArchiveFiles = 200_000
	maxArchiveBytes = 200 << 30
)

// splitArchive parts census.zip/base/census.dicx into the ZIP file and the path within it.
func splitArchive(name string) (archive, within string, ok bool) {
	for archive, within = name, "."; archive != filepath.Dir(archive); archive = filepath.Dir(archive) {
		if info, err := os.Stat(archive); err == nil {
			return archive, within, !info.IsDir() && extension(archive) == ".zip"
		}
		within = path.Join(filepath.Base(archive), within)
	}
	return "", "", false
}

// unpack writes the folder of the archive's database under into, and returns the dictionary's path in the archive.
func unpack(ctx context.Context, archive, within, into string) (string, error) {
	reader, err := zip.OpenReader(archive)
	if err != nil {
		return "", fault.New(fault.DatabaseOpen, "%s is not a readable ZIP file (%w); if it was downloaded, fetch it again", archive, err)
	}
	defer reader.Close()
	if err := checkEntries(archive, reader.File); err != nil {
		return "", err
	}
	dictionary := within
	if !isDictionary(within) {
		if dictionary, err = findDictionary(reader, within, archive); err != nil {
			return "", err
		}
	} else if _, err := fs.Stat(reader, within); err != nil {
		return "", fault.New(fault.DatabaseOpen, "%s holds no %s", archive, within)
	}
	folder := path.Dir(dictionary)
	return dictionary, parallel.Each(ctx, parallel.Cores(), len(reader.File), func(ctx context.Context, i int) error {
		file := reader.File[i]
		if file.FileInfo().IsDir() || folder != "." && !strings.HasPrefix(path.Clean(file.Name), folder+"/") {
			return nil
		}
		return unpackFile(ctx, archive, file, filepath.Join(into, filepath.FromSlash(file.Name)))
	})
}

// checkEntries decodes the entries' names in place, and refuses any that would leave the folder.
func checkEntries(archive string, files []*zip.File) error {
	var total float64
	for _, file := range files {
		if !utf8.ValidString(file.Name) {
			// Windows in Spanish and Portuguese writes names in its console's code page.
			file.Name, _ = charmap.CodePage850.NewDecoder().String(file.Name)
		}
		file.Name = strings.ReplaceAll(file.Name, `\`, "/")
		if !filepath.IsLocal(file.Name) {
			return fault.New(fault.DatabaseOpen, "%s holds the path %q, which leads outside it", archive, file.Name)
		}
		total += float64(file.UncompressedSize64)
	}
	if len(files) > maxArchiveFiles || total > maxArchiveBytes {
		return fault.New(fault.DatabaseOpen, "%s is beyond the limits of %d files and %d GiB; unzip it and open the folder", archive, maxArchiveFiles, maxArchiveBytes>>30)
	}
	return nil
}

func unpackFile(ctx context.Context, archive string, file *zip.File, target string) error {
	const encrypted = 1
	if file.Flags&encrypted != 0 {
		return fault.New(fault.DatabaseOpen, "%s has a password; unzip it and open the folder", archive)
	}
	err := copyEntry(ctx, file, target)
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) && !errors.Is(err, fs.ErrExist) {
		return fault.New(fault.Output, "cannot unpack %s: %w; set TMPDIR (TMP on Windows) to a folder with room, or unzip it yourself", archive, err)
	}
	if err != nil {
		return fault.New(fault.DatabaseOpen, "cannot unpack %s from %s: %w; if another program can unzip it, open the folder", file.Name, archive, err)
	}
	return nil
}

func copyEntry(ctx context.Context, file *zip.File, target string) error {
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	out, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	for err == nil {
		if err = ctx.Err(); err == nil {
			_, err = io.CopyN(out, content, 16<<20)
		}
	}
	if err == io.EOF {
		err = nil
	}
	return errors.Join(err, out.Close())
}

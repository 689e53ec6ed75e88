// Package unzip takes files out of ZIP archives, for databases and for RedEngine's installer alike.
// Which entries to take, and where to put them, is for the caller to decide.
package unzip

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
	"golang.org/x/text/encoding/charmap"
)

// Name is an entry's path in UTF-8, with forward slashes. It may lead anywhere.
func Name(entry *zip.File) string {
	name := entry.Name
	if !utf8.ValidString(name) {
		// Windows in Spanish and Portuguese writes names in its console's code page.
		name, _ = charmap.CodePage850.NewDecoder().String(name)
	}
	return strings.ReplaceAll(name, `\`, "/")
}

// Target is a file to create. One that exists is never overwritten: that is fs.ErrExist.
type Target struct {
	Path string
	Mode fs.FileMode
	// Sync is for a file that must outlast a power cut.
	Sync bool
}

// Unpack writes an entry's content.
func (t Target) Unpack(ctx context.Context, entry *zip.File) error {
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	return t.Write(ctx, content)
}

// Write creates the file, and any folders above it, with the given content.
func (t Target) Write(ctx context.Context, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(t.Path), 0o700); err != nil {
		return err
	}
	out, err := os.OpenFile(t.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, t.Mode)
	if err != nil {
		return err
	}
	err = copyUntilCancelled(ctx, out, content)
	if err == nil && t.Sync {
		err = out.Sync()
	}
	return errors.Join(err, out.Close())
}

func copyUntilCancelled(ctx context.Context, out io.Writer, content io.Reader) error {
	const piece = 16 << 20
	for ctx.Err() == nil {
		_, err := io.CopyN(out, content, piece)
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

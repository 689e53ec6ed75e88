package unzip

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zip"
)

func TestNamesAreUTF8WithForwardSlashes(t *testing.T) {
	for stored, want := range map[string]string{"Espa\xa4a\\a.dic": "España/a.dic", "España/a.dic": "España/a.dic"} {
		if got := Name(&zip.File{FileHeader: zip.FileHeader{Name: stored}}); got != want {
			t.Errorf("%q became %q", stored, got)
		}
	}
}

func TestWriteMakesFoldersAndNeverOverwrites(t *testing.T) {
	target := Target{Path: filepath.Join(t.TempDir(), "base", "a.ptr"), Mode: 0o600, Sync: true}
	if err := target.Write(t.Context(), strings.NewReader("first")); err != nil {
		t.Fatal(err)
	}
	if err := target.Write(t.Context(), strings.NewReader("second")); !errors.Is(err, fs.ErrExist) {
		t.Errorf("writing again gave %v", err)
	}
	if content, err := os.ReadFile(target.Path); string(content) != "first" {
		t.Errorf("the file holds %q, %v", content, err)
	}
}

func TestWriteStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	target := Target{Path: filepath.Join(t.TempDir(), "a.ptr"), Mode: 0o600}
	if err := target.Write(ctx, strings.NewReader("content")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

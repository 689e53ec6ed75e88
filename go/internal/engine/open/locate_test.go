package open

import (
	"archive/zip"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"rxdb/go/internal/engine"
	"rxdb/go/internal/store/dataset"
)

func TestTopIsWhatTheUserNamedAndHoldsTheData(t *testing.T) {
	files := fstest.MapFS{"A/Dicc/a.dicx": {}, "A/Base/a.ptr": {}, "B/b.dicx": {}, "B/b.ptr": {}}
	t.Chdir(t.TempDir())
	out, err := os.Create("c.zip")
	if err != nil {
		t.Fatal(err)
	}
	writer := zip.NewWriter(out)
	if err := writer.AddFS(files); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(writer.Close(), out.Close()); err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS("c", files); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ named, present, absent string }{
		{"c/A", "Base/a.ptr", "B"},
		{"c.zip/A", "Base/a.ptr", "../B"},
		{"c.zip/A/Dicc/a.dicx", "A/Base/a.ptr", "Base"},
		{"c.zip", "B/b.ptr", "A"},
		{"c/B/b.dicx", "", ""},
	} {
		s := &Source{}
		defer s.Close()
		if err := s.locate(t.Context(), c.named); err != nil {
			t.Fatal(err)
		}
		top := s.Options.Top
		if c.present == "" {
			if top != "" {
				t.Errorf("%s: a bare dictionary reaches %s", c.named, top)
			}
			continue
		}
		if _, err := os.Stat(filepath.Join(top, c.present)); err != nil || !filepath.IsAbs(top) {
			t.Errorf("%s: %q lacks %s", c.named, top, c.present)
		}
		if _, err := os.Stat(filepath.Join(top, c.absent)); err == nil {
			t.Errorf("%s: %q has %s", c.named, top, c.absent)
		}
	}
}

func TestADatasetIsNamedAsSuchEvenIfUnfinished(t *testing.T) {
	for _, name := range []string{dataset.ManifestFile, dataset.CheckpointDir + "/0.json"} {
		folder := t.TempDir()
		if err := os.CopyFS(folder, fstest.MapFS{name: {}}); err != nil {
			t.Fatal(err)
		}
		_, err := Database(t.Context(), Request{Options: engine.Options{Path: folder}})
		if err == nil || !strings.Contains(err.Error(), "is an extracted dataset") {
			t.Errorf("with %s: got %v", name, err)
		}
	}
}

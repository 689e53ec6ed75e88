package durable

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rxdb/go/internal/base/parallel"
)

func useTemporaryFolder(t *testing.T) string {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	t.Setenv("TMP", dir)
	return dir
}

// abandon makes a folder as a killed process leaves it, and returns a file within.
func abandon(t *testing.T, top string) string {
	file := filepath.Join(top, scratchFiles, "data")
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func TestASweepTakesOnlyThisUsersDeadFolders(t *testing.T) {
	dir := useTemporaryFolder(t)
	named := func(host, letter string) string {
		return filepath.Join(dir, "rxdb-zip-"+host+"-"+strings.Repeat(letter, 26))
	}
	live, err := NewScratch("zip")
	if err != nil {
		t.Fatal(err)
	}
	defer live.Remove()
	kept := map[string]string{
		"a live folder":         abandon(t, filepath.Dir(live.Dir)),
		"a user's folder":       abandon(t, filepath.Join(dir, "rxdb-zip-notes")),
		"another host's folder": abandon(t, named("00000000", "A")),
	}
	elsewhere := t.TempDir()
	if os.Symlink(elsewhere, named(hostTag(), "B")) == nil {
		kept["a link's target"] = abandon(t, elsewhere)
	}
	others := abandon(t, named(hostTag(), "C"))
	if os.Chown(named(hostTag(), "C"), os.Geteuid()+1, -1) == nil { // only root can
		kept["another user's folder"] = others
	}
	dead := named(hostTag(), "D")
	abandon(t, dead)

	SweepScratch()
	if exists(dead) {
		t.Error("the dead folder stayed")
	}
	for what, file := range kept {
		if !exists(file) {
			t.Errorf("%s was swept", what)
		}
	}
}

func TestSweepsSpareFoldersThatAreBeingMade(t *testing.T) {
	dir := useTemporaryFolder(t)
	makeAndSweep := func(context.Context, int) error {
		s, err := NewScratch("test")
		if err != nil {
			return err
		}
		defer s.Remove()
		SweepScratch()
		if !exists(s.Dir) {
			return errors.New("a live folder was swept")
		}
		return nil
	}
	if err := parallel.Each(t.Context(), 4, 800, makeAndSweep); err != nil {
		t.Error(err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%v stayed", left)
	}
}

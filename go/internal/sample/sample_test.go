package sample

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func generate(t *testing.T, persons int, seed uint64) (string, *Result) {
	t.Helper()
	folder := t.TempDir()
	result, err := Write(t.Context(), Request{Folder: folder, Persons: persons, Seed: seed}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return folder, result
}

func content(t *testing.T, folder, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestQuestionnaireHasArgentinasWidths(t *testing.T) {
	for i, want := range []int{13, 30, 40} {
		if got := len(recordLevels[i].variables); got != want {
			t.Errorf("%s has %d variables, want %d", recordLevels[i].name, got, want)
		}
	}
}

func TestFilesAgreeWithTheCounts(t *testing.T) {
	for _, n := range []int{1, 300, 200_000} {
		folder, result := generate(t, n, 1)
		if result.Rows["PERSONA"] != n {
			t.Fatalf("wrote %d persons, want %d", result.Rows["PERSONA"], n)
		}
		parents := 1
		for _, e := range entities()[1:] {
			rows := result.Rows[e.name]
			pointers := content(t, folder, e.pointerFile())
			if len(pointers) != 4*(parents+1) || int(binary.LittleEndian.Uint32(pointers[4*parents:])) != rows {
				t.Errorf("%s: pointers do not describe %d rows under %d", e.name, rows, parents)
			}
			for _, v := range e.variables {
				want := rows * v.textWidth
				if v.textWidth == 0 {
					want = (rows*v.width() + 31) / 32 * 4
				}
				if got := len(content(t, folder, e.columnFile(v))); got != want {
					t.Errorf("%s has %d bytes, want %d", v.name, got, want)
				}
			}
			parents = rows
		}
	}
}

func TestSeedDecidesTheBytes(t *testing.T) {
	first, _ := generate(t, 2000, 7)
	again, _ := generate(t, 2000, 7)
	other, _ := generate(t, 2000, 8)
	for name := range fileNames() {
		if !bytes.Equal(content(t, first, name), content(t, again, name)) {
			t.Errorf("%s differs under one seed", name)
		}
	}
	const ages = "sample_persona_edad.rbf"
	if bytes.Equal(content(t, first, ages), content(t, other, ages)) {
		t.Error("another seed gave the same ages")
	}
}

func TestSiblingCodesFitTheirWidthAtTheLargestSize(t *testing.T) {
	geo := newGeography(maxPersons, 1)
	for i, limit := range []int{99, 999, 99, 99} {
		for _, siblings := range geo.children[i] {
			if siblings < 1 || siblings > limit {
				t.Fatalf("%d siblings in %s", siblings, areaLevels[i].name)
			}
		}
	}
}

func TestOnlyASampleIsReplaced(t *testing.T) {
	folder, _ := generate(t, 100, 1)
	request := Request{Folder: folder, Persons: 50}
	if _, err := Write(t.Context(), request, nil); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, dicxName), []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	_, err := Write(t.Context(), request, nil)
	if err == nil || string(content(t, folder, dicxName)) != "mine" {
		t.Errorf("another dictionary was not left alone: %v", err)
	}
}

func TestASampleWithCapitalsIsReplacedByOneInLowerCase(t *testing.T) {
	folder, _ := generate(t, 100, 1)
	err := os.Rename(filepath.Join(folder, "sample_persona.ptr"), filepath.Join(folder, "sample_PERSONA.ptr"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := Write(t.Context(), Request{Folder: folder, Persons: 50}, nil); err != nil {
		t.Fatal(err)
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if entry.Name() != strings.ToLower(entry.Name()) {
			t.Errorf("%s has capitals", entry.Name())
		}
	}
}

// Users' examples and tests rest on the sample's numbers. The hash is of all its files, in the order of their names.
func TestASeedGivesTheBytesOfEarlierVersions(t *testing.T) {
	const want = "cc46a47e357a476c73da5aca282277ebec03ea92998b95544cda6d8797ac1709"
	folder, _ := generate(t, 100_000, 7) // more than one block
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(fileNames())) {
		hash.Write(content(t, folder, name))
	}
	if got := hex.EncodeToString(hash.Sum(nil)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAPanicWhileWritingBecomesAnError(t *testing.T) {
	var w entityWriter
	if err := w.create(t.TempDir(), recordLevels[dwellings], 1); err != nil {
		t.Fatal(err)
	}
	defer w.close()
	people := newPopulation(1)
	people.levels[dwellings].traits = []trait{occupied} // a record without its facts stands for a bug
	err := appendBlock(t.Context(), []*entityWriter{&w}, people)
	if err == nil || !strings.HasPrefix(err.Error(), "internal error") {
		t.Errorf("got %v", err)
	}
}

package classic_test

import (
	"encoding/binary"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/engine/classic"
	"rxdb/go/internal/extract"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/testkit"
	"rxdb/go/internal/validate"
)

// storedAs is a column of four persons, as it is stored and as two kinds of bug would read it.
type storedAs struct {
	storage, size, extra string
	// wrongValue changes one row, and wrongOrder swaps two.
	right, wrongValue, wrongOrder string
}

var storageTypes = map[string]storedAs{
	"BIN":         {"BIN", "4", "", "\x12\x34\x00\x00", "\x12\x35\x00\x00", "\x21\x34\x00\x00"},
	"PCK":         {"PCK", "8", "", "\x04\x03\x02\x01", "\x05\x03\x02\x01", "\x01\x02\x03\x04"},
	"wide PCK":    {"PCK", "16", "", "abcdefgh", "abcdefgi", "cdabefgh"},
	"INT":         {"INT", "16", "", "abcdefgh", "abcdefgi", "abcdghef"},
	"LNG":         {"LNG", "9", "", "aaaabbbbccccdddd", "aaaabbbbccccddde", "aaaaccccbbbbdddd"},
	"DBL":         {"DBL", "", "<varType>REAL</varType>", eight("abcd"), eight("abce"), eight("dbca")},
	"text":        {"CHR", "2", "<varType>STRING</varType>", "a b cdef", "a b cdeg", "b a cdef"},
	"digits":      {"CHR", "2", "", "01020304", "01020305", "02010304"},
	"fixed point": {"PCK", "16", "<varType>REAL</varType><decimals>2</decimals>", "abcdefgh", "abcdefgi", "cdabefgh"},
}

// eight repeats each letter as the bytes of a double.
func eight(letters string) (bytes string) {
	for _, letter := range letters {
		bytes += strings.Repeat(string(letter), 8)
	}
	return bytes
}

// writeTown makes areas 1 and 2 with 2 and 1 households, of 2, 1 and 1 persons who have the column X.
func writeTown(t *testing.T, x storedAs) string {
	dir := t.TempDir()
	variable := func(name, storage, size, extra string) string {
		const declaration = `<variable><name>%s</name>%s<filename>%[1]s.rbf</filename><varDicChoice>
			<datasetType>%[3]s</datasetType><datasetSize>%[4]s</datasetSize></varDicChoice></variable>`
		return fmt.Sprintf(declaration, name, extra, storage, size)
	}
	pointers := func(entries ...uint32) string {
		return string(testkit.Must(binary.Append(nil, binary.LittleEndian, entries)))
	}
	files := map[string]string{
		"a.ptr":     pointers(0, 2),
		"h.ptr":     pointers(0, 2, 3),
		"p.ptr":     pointers(0, 2, 3, 4),
		"ID.rbf":    "12",
		"X.rbf":     x.right,
		"value.bin": x.wrongValue,
		"order.bin": x.wrongOrder,
		"db.dicx": `<redDictionary_XML><root><name>R</name>
			<entity><name>A</name><selectable>true</selectable><refCode>ID</refCode><filename>a.ptr</filename>` +
			variable("ID", "CHR", "1", "<varType>STRING</varType>") + `
			<entity><name>H</name><filename>h.ptr</filename><entity><name>P</name><filename>p.ptr</filename>` +
			variable("X", x.storage, x.size, x.extra) + `</entity></entity></entity></root></redDictionary_XML>`,
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return filepath.Join(dir, "db.dicx")
}

func extractTo(t *testing.T, db engine.Database, level string) (string, error) {
	output := t.TempDir()
	_, err := extract.Run(t.Context(), db, extract.Request{Output: output, ValidationLevel: level}, nil)
	return output, err
}

// requireCaught fails unless a default extraction is refused, in words that include cause.
func requireCaught(t *testing.T, db engine.Database, cause string) {
	t.Helper()
	output, err := extractTo(t, db, "")
	if fault.KindOf(err) != fault.Validation || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v, want a ValidationError about %q", err, cause)
	}
	if _, err := os.Stat(filepath.Join(output, dataset.SuccessFile)); err == nil {
		t.Error("the dataset was sealed")
	}
}

// misreadFrom opens a town whose fast reader takes X from another of its files.
func misreadFrom(t *testing.T, dictionary, file string) engine.Database {
	db := testkit.Open(t, dictionary)
	x := db.Schema().Named("P").VariableNamed("X")
	if err := classic.MisreadColumn(db, x, filepath.Join(filepath.Dir(dictionary), file)); err != nil {
		t.Fatal(err)
	}
	return db
}

func TestTheDefaultLevelCatchesAWrongDecodeOfEachStorageType(t *testing.T) {
	for name, x := range storageTypes {
		t.Run(name, func(t *testing.T) {
			path := writeTown(t, x)
			if _, err := extractTo(t, testkit.Open(t, path), ""); err != nil {
				t.Fatal(err)
			}
			for file, check := range map[string]string{"value.bin": "frequencies:", "order.bin": "value_order:"} {
				requireCaught(t, misreadFrom(t, path, file), check)
			}
		})
	}
}

func TestTheDefaultLevelCatchesAWrongState(t *testing.T) {
	x := storageTypes["PCK"]
	x.extra = "<missing>4</missing><notappl>3</notappl>"
	for code, state := range map[int]column.State{4: column.NotApplicable, 3: column.Valid, 1: column.Missing} {
		db := testkit.Open(t, writeTown(t, x))
		v := db.Schema().Named("P").VariableNamed("X")
		classic.MisreadCodes(db, v, func(meanings *column.Values) { meanings.SetState(code, state) })
		requireCaught(t, db, "frequencies:")
	}
}

func shiftLink(db engine.Database, entity string, parent int) engine.Database {
	classic.MisreadPointers(db, db.Schema().Named(entity), func(offsets []uint32) { offsets[parent]-- })
	return db
}

func TestTheDefaultLevelCatchesAShiftedLink(t *testing.T) {
	path := writeTown(t, storageTypes["PCK"])
	requireCaught(t, shiftLink(testkit.Open(t, path), "P", 1), "under another H") // within an area
	requireCaught(t, shiftLink(testkit.Open(t, path), "P", 2), "under another H") // between areas
	requireCaught(t, shiftLink(testkit.Open(t, path), "H", 1), "under another A")
}

func TestValidationWithTheSourceDoesNotShareTheExtractionsMistake(t *testing.T) {
	path := writeTown(t, storageTypes["PCK"])
	wrongOrder := misreadFrom(t, path, "order.bin")
	wrongLink := shiftLink(testkit.Open(t, path), "P", 1)
	for _, db := range []engine.Database{wrongLink, wrongOrder} {
		output := testkit.Must(extractTo(t, db, "structural"))
		report := testkit.Must(validate.Run(t.Context(), output, validate.Options{Source: db}))
		if err := report.Err(); err == nil || !strings.Contains(err.Error(), "source_counts:") {
			t.Errorf("got %v, want a failure of source_counts", err)
		}
	}
}

func TestThePlainReaderSharesNoCodeWithTheFastOne(t *testing.T) {
	plain := testkit.Must(build.ImportDir("plain", 0))
	for _, name := range plain.Imports {
		if strings.HasSuffix(name, "/classic") || strings.HasSuffix(name, "/swar") {
			t.Errorf("package plain imports %s", name)
		}
	}
	// Of these packages it may take types, but neither navigation nor the meaning of a code.
	borrowed := regexp.MustCompile(`engine\.[A-Z]\w*\(|\.StateOf\(`)
	for _, file := range plain.GoFiles {
		source := testkit.Must(os.ReadFile(filepath.Join("plain", file)))
		if call := borrowed.Find(source); call != nil {
			t.Errorf("%s calls %s", file, call)
		}
	}
}

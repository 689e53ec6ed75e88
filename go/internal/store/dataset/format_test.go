package dataset

import (
	standard "encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"rxdb/go/internal/model/schema"
)

// firstRelease was written by rxdb 0.1.0, with the standard library's JSON.
const firstRelease = "../../../../python/tests/data/format-1"

func TestHashedDocumentsKeepTheirBytes(t *testing.T) {
	documents := map[string]any{
		ManifestFile: &Manifest{},
		SourceFile:   &SourceManifest{},
		CodebookFile: &schema.Schema{},
		SuccessFile:  &Success{},
	}
	for _, name := range visible(filepath.Join(firstRelease, CheckpointDir)) {
		documents[CheckpointDir+"/"+name] = &Checkpoint{}
	}
	for name, document := range documents {
		hash, err := ReadDocument(firstRelease, name, document)
		if err != nil {
			t.Fatal(err)
		}
		if again := Encode(document); Hash(again) != hash {
			t.Errorf("%s is now encoded as\n%s", name, again)
		}
		if checkpoint, ok := document.(*Checkpoint); ok && !checkpoint.Intact() {
			t.Errorf("%s no longer has its own checksum", name)
		}
	}
}

// filled returns a value with something awkward in every field, however deep.
func filled[T any](text string, number float64) *T {
	value := new(T)
	fill(reflect.ValueOf(value).Elem(), text, number)
	return value
}

func fill(v reflect.Value, text string, number float64) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Type().Field(i); field.IsExported() && field.Tag.Get("json") != "-" {
				fill(v.Field(i), text, number)
			}
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem(), text, number)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0), text, number)
	case reflect.Map:
		element := reflect.New(v.Type().Elem()).Elem()
		fill(element, text, number)
		v.Set(reflect.MakeMap(v.Type()))
		keys := []string{text, text + " b", text + "!", `"` + text + `"`, "<", "Z", "10", "9"}
		for _, key := range keys {
			v.SetMapIndex(reflect.ValueOf(key), element)
		}
	case reflect.String:
		v.SetString(text)
	case reflect.Float64:
		v.SetFloat(number)
	case reflect.Int, reflect.Int64:
		v.SetInt(1 << 40)
	case reflect.Bool:
		v.SetBool(true)
	}
}

func TestDocumentsAreEncodedAsTheStandardLibraryDoes(t *testing.T) {
	for _, text := range []string{"", "ñ", `<a href="x">&\`, "\x00\b\f\n\t\x7f", "\u2028\ufffd\U0001F600"} {
		for _, number := range []float64{0, -1.5, 1e-7, 99999999999, 1e21} {
			documents := []any{
				filled[Manifest](text, number),
				filled[SourceManifest](text, number),
				filled[Checkpoint](text, number),
				filled[schema.Variable](text, number),
				&Checkpoint{Files: []FileRecord{{}}},
				&Manifest{},
				&VariableRecord{},
			}
			for _, document := range documents {
				indented, _ := standard.MarshalIndent(document, "", " ")
				compact, _ := standard.Marshal(document)
				got := Encode(document)
				if string(got) != string(indented)+"\n" || HashOf(document) != Hash(compact) {
					t.Fatalf("got\n%s\nwant\n%s", got, indented)
				}
			}
		}
	}
}

// fieldPaths lists the JSON names in a type, each after those of the fields that hold it.
func fieldPaths(t reflect.Type, above string) (paths []string) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return fieldPaths(t.Elem(), above)
	case reflect.Struct:
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if field.Anonymous && name == "" {
				paths = append(paths, fieldPaths(field.Type, above)...)
			} else if field.IsExported() && name != "-" {
				paths = append(paths, above+"."+name)
				paths = append(paths, fieldPaths(field.Type, above+"."+name)...)
			}
		}
	}
	return paths
}

// A field may be added to the format, in the file below and in the manual. None may be renamed or removed.
func TestTheFormatIsPinned(t *testing.T) {
	paths := slices.Concat(
		fieldPaths(reflect.TypeFor[Manifest](), "manifest"),
		fieldPaths(reflect.TypeFor[SourceManifest](), "source"),
		fieldPaths(reflect.TypeFor[Checkpoint](), "checkpoint"),
		fieldPaths(reflect.TypeFor[schema.Schema](), "codebook"),
		fieldPaths(reflect.TypeFor[Success](), "success"),
	)
	pinned, err := os.ReadFile("testdata/fields.txt")
	if err != nil || !slices.Equal(paths, strings.Fields(string(pinned))) {
		t.Errorf("the fields are now (%v):\n%s", err, strings.Join(paths, "\n"))
	}
}

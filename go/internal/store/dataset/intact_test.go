package dataset_test

import (
	"os"
	"strings"
	"testing"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/extract"
	"rxdb/go/internal/store/dataset"
	"rxdb/go/internal/store/parquetio"
	"rxdb/go/internal/testkit"
)

func TestAPanicInTheDecoderIsBlamedOnTheFileOnlyIfItsHashIsWrong(t *testing.T) {
	dir := t.TempDir()
	census := testkit.Open(t, testkit.Census(t, 300))
	testkit.Must(extract.Run(t.Context(), census, extract.Request{Output: dir}, nil))
	file := testkit.Must(dataset.Load(dir)).Parts[0][0]
	// Decoding into no vector stands for a bug.
	crash := func() error { return file.ReadGroup(new(parquetio.Decoder), 0, 0, false, nil) }

	err := crash()
	if fault.KindOf(err) != fault.Internal || !strings.HasPrefix(err.Error(), "internal error") {
		t.Errorf("a sound file gave %v", err)
	}
	longer := append(testkit.Must(os.ReadFile(file.FullPath)), 0)
	if err := os.WriteFile(file.FullPath, longer, 0o666); err != nil {
		t.Fatal(err)
	}
	if err := crash(); fault.KindOf(err) != fault.OutputCorruption {
		t.Errorf("a changed file gave %v", err)
	}
}

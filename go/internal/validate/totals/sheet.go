package totals

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"rxdb/go/internal/base/fault"
)

const (
	maxFileBytes = 64 << 20
	zipMagic     = "PK\x03\x04"
	oleMagic     = "\xd0\xcf\x11\xe0" // an .xls file, or an encrypted workbook
	saveAdvice   = "save it as .xlsx or CSV"
)

// sheet is a grid of text, without empty rows. A merged cell has its text in its first row and column.
type sheet struct {
	name      string // of a worksheet
	delimiter string // of a CSV file
	rows      []row
}

// row has no padding in or after its cells.
type row struct {
	number int // as the spreadsheet or the text editor shows it
	cells  []string
}

func (s *sheet) add(number int, cells []string) {
	width := 0
	for i, text := range cells {
		cells[i] = strings.TrimFunc(text, isInvisible)
		if cells[i] != "" {
			width = i + 1
		}
	}
	if width > 0 {
		s.rows = append(s.rows, row{number, slices.Clone(cells[:width])})
	}
}

func isInvisible(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsControl(r) || unicode.Is(unicode.Cf, r)
}

func (r row) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

func (r row) filled() []string {
	return slices.DeleteFunc(slices.Clone(r.cells), func(text string) bool { return text == "" })
}

func (r row) String() string { return strings.Join(r.filled(), " | ") }

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.New(fault.Usage, "%w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	switch {
	case err != nil:
		return nil, fault.New(fault.Usage, "%w", err)
	case len(data) == 0:
		return nil, fault.New(fault.Usage, "it has 0 bytes")
	case len(data) > maxFileBytes:
		return nil, fault.New(fault.Usage, "it has over %d MiB, too much for a table of totals", maxFileBytes>>20)
	}
	return data, nil
}

// isWorkbook tells an .xlsx file from text, and refuses the other formats of spreadsheets.
func isWorkbook(path string, data []byte) (bool, error) {
	extension := strings.ToLower(filepath.Ext(path))
	zipped := bytes.HasPrefix(data, []byte(zipMagic))
	switch {
	case slices.Contains([]string{".xls", ".xlsb", ".ods"}, extension):
		return false, fault.New(fault.Usage, "rxdb does not read %s workbooks; %s", extension, saveAdvice)
	case bytes.HasPrefix(data, []byte(oleMagic)):
		return false, fault.New(fault.Usage, "it is an .xls workbook or has a password; %s, without one", saveAdvice)
	case extension == ".xlsx" && !zipped:
		return false, fault.New(fault.Usage, "it is named .xlsx but is not a workbook; %s", saveAdvice)
	}
	return zipped, nil
}

package controls

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"rxdb/go/internal/fault"
	"rxdb/go/internal/query"
)

const (
	maxColumns    = 128
	maxSheetBytes = 64 << 20
)

var delimiters = []string{";", "\t", ",", "|"}

// sheet is a CSV file's cells, without padding or empty rows.
type sheet struct {
	delimiter string
	rows      [][]string
}

func cell(row []string, column int) string {
	if column < len(row) {
		return row[column]
	}
	return ""
}

// copyAsUTF8 writes the file's text to a temporary file for DuckDB, which does not read Excel's Windows-1252.
func copyAsUTF8(path string) (string, error) {
	if slices.Contains([]string{".xlsx", ".xls", ".ods"}, strings.ToLower(filepath.Ext(path))) {
		return "", fault.New(fault.Usage, "it is a workbook; save the sheet as CSV")
	}
	if info, err := os.Stat(path); err == nil && (info.Size() == 0 || info.Size() > maxSheetBytes) {
		return "", fault.New(fault.Usage, "it has %d bytes, and a table of totals has from 1 to %d", info.Size(), maxSheetBytes)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fault.New(fault.Usage, "%w", err)
	}
	defer file.Close()
	text, err := charset.NewReader(file, "text/csv")
	if err != nil {
		return "", fault.New(fault.Usage, "%w", err)
	}
	out, err := os.CreateTemp("", "rxdb-controls-*.csv")
	if err != nil {
		return "", fault.New(fault.Output, "cannot make a temporary file: %w", err)
	}
	_, err = io.Copy(out, text)
	return out.Name(), fault.Wrap(fault.Output, errors.Join(err, out.Close()), "cannot copy %s", path)
}

// readSheet splits the first rows and columns of a file at one delimiter.
// DuckDB's sniffer is off, because titles and footnotes mislead it.
func readSheet(ctx context.Context, db *query.DB, path, delimiter string, height, width int) (*sheet, error) {
	columns := make([]string, width)
	for i := range columns {
		columns[i] = fmt.Sprintf("c%d: 'VARCHAR'", i)
	}
	rows, err := db.Rows(ctx, fmt.Sprintf(`FROM read_csv(%s, delim = %s, quote = '"', escape = '"', columns = {%s},
		header = false, auto_detect = false, null_padding = true, strict_mode = false, parallel = false, hive_partitioning = false)
		LIMIT %d`,
		query.Path(path), query.Text(delimiter), strings.Join(columns, ", "), height))
	s := &sheet{delimiter: delimiter}
	for _, values := range rows {
		var row []string
		for i, value := range values {
			if text, _ := value.(string); strings.TrimSpace(text) != "" {
				row = append(append(row, make([]string, i-len(row))...), strings.TrimSpace(text))
			}
		}
		if row != nil {
			s.rows = append(s.rows, row)
		}
	}
	return s, err
}

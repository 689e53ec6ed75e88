package duckdb

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Name quotes an identifier.
func Name(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Text quotes a string.
func Text(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Parquet is the SQL for the rows of some files. A folder named like "year=2022" adds no column.
func Parquet(paths ...string) string {
	quoted := make([]string, len(paths))
	for i, path := range paths {
		quoted[i] = Path(path)
	}
	return fmt.Sprintf("read_parquet([%s], hive_partitioning = false)", strings.Join(quoted, ", "))
}

var globEscaper = strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]")

// Path quotes a file's path so that DuckDB takes it for neither a pattern, a URL nor a home folder.
func Path(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	return Text(globEscaper.Replace(withoutVerbatimPrefix(path)))
}

// withoutVerbatimPrefix drops the \\?\ of a Windows path, which DuckDB takes for a pattern however it is written.
func withoutVerbatimPrefix(absolute string) string {
	if share, ok := strings.CutPrefix(absolute, `\\?\UNC\`); ok {
		return `\\` + share
	}
	return strings.TrimPrefix(absolute, `\\?\`)
}

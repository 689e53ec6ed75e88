package duckdb

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"rxdb/go/internal/base/fault"
)

// DuckDB has no read-only paths, and its functions that turn on logging and profiling ignore lock_configuration,
// so they could write over a file that was allowed for reading. No setting stops them. They are refused by name,
// with the two functions that run computed SQL, in which a name could hide.
var unconfinedCall = regexp.MustCompile(
	`(?i)\b(enable_(?:logging|profiling|peg_parser)|query|json_execute_serialized_sql)` +
		`"?[^[:graph:]]*(?:\(|--|/\*)`) // then the arguments, or a comment before them

// RefuseUnconfinedCalls fails for a user's query that OpenConfined could not hold.
func RefuseUnconfinedCalls(sql string) error {
	call := unconfinedCall.FindStringSubmatch(sql)
	if call == nil {
		return nil
	}
	const format = "a query may not call %s(), which could write files or change settings; " +
		"if that is a name of your own, choose another"
	return fault.New(fault.Usage, format, call[1])
}

// Confinement is what a user's query may reach.
type Confinement struct {
	Views map[string]View
	// Readable are the only files that can be read, through the views or by name.
	Readable []string
	// MemoryLimit is the bytes beyond which it spills, or 0 to give each thread its ThreadMemory.
	MemoryLimit, ThreadMemory int64
}

// OpenConfined opens a database for a user's query.
func OpenConfined(ctx context.Context, c Confinement) (*DB, error) {
	wanted := cmp.Or(c.MemoryLimit, memoryFor(c.ThreadMemory))
	db, err := openViews(ctx, c.Views, limitsFor(wanted, c.ThreadMemory))
	if err != nil {
		return nil, err
	}
	if err := db.confine(ctx, c.Readable); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// confine shuts the database off, for good, from everything but its spill folder and these paths.
func (db *DB) confine(ctx context.Context, paths []string, settings ...string) error {
	s, err := db.connect(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	for _, setting := range settings {
		if err := s.execute(setting); err != nil {
			return err
		}
	}
	var quoted []string
	for _, path := range paths {
		quoted = append(quoted, Text(withoutVerbatimPrefix(path)), Path(path))
	}
	return s.execute(fmt.Sprintf(`SET allowed_paths = [%s];
		SET enable_external_access = false;
		SET lock_configuration = true`, strings.Join(quoted, ", ")))
}

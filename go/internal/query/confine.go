package query

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"rxdb/go/internal/fault"
)

// DuckDB has no read-only paths, and its functions that turn on logging and profiling ignore lock_configuration,
// so they could write over a file that was allowed for reading. No setting stops them. They are refused by name,
// with the two functions that run computed SQL, in which a name could hide.
var unconfinedCall = regexp.MustCompile(
	`(?i)\b(enable_(?:logging|profiling|peg_parser)|query|json_execute_serialized_sql)` +
		`"?[^[:graph:]]*(?:\(|--|/\*)`) // then the arguments, or a comment before them

func refuseUnconfinedCalls(sql string) error {
	call := unconfinedCall.FindStringSubmatch(sql)
	if call == nil {
		return nil
	}
	const format = "a query may not call %s(), which could write files or change settings; " +
		"if that is a name of your own, choose another"
	return fault.New(fault.Usage, format, call[1])
}

// confine shuts the database off, for good, from everything but its spill folder and these paths.
func (db *DB) confine(ctx context.Context, paths []string) error {
	s, err := db.connect(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	quoted := make([]string, len(paths))
	for i, path := range paths {
		quoted[i] = Text(path)
	}
	return s.execute(fmt.Sprintf(`SET allowed_paths = [%s];
		SET enable_external_access = false;
		SET lock_configuration = true`, strings.Join(quoted, ", ")))
}

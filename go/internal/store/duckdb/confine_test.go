package duckdb

import (
	"slices"
	"strings"
	"testing"
)

// harmless are the table functions that neither write a file nor run SQL, apart from the families left out below.
var harmless = strings.Fields(`arrow_scan arrow_scan_dumb check_peg_parser checkpoint force_checkpoint generate_series
	glob icu_calendar_names json_each json_tree pg_timezone_names query_table range repeat repeat_row rxdb_feed
	seq_scan sniff_csv sql_auto_complete summary
	test_all_types test_vector_types truncate_duckdb_logs unnest which_secret`)

// A new DuckDB may bring functions that get round confine.
func TestEveryTableFunctionIsHarmlessOrRefused(t *testing.T) {
	rows, err := open(t, nil).Rows(t.Context(), `SELECT DISTINCT function_name FROM duckdb_functions()
		WHERE function_type = 'table' AND NOT regexp_matches(function_name, '^(duckdb|pragma|read|parquet|disable)_')`)
	if err != nil || len(rows) == 0 {
		t.Fatal(rows, err)
	}
	for _, row := range rows {
		name := row[0].(string)
		if !slices.Contains(harmless, name) && RefuseUnconfinedCalls("FROM "+name+"()") == nil {
			t.Errorf("find out whether %s can write a file or run SQL", name)
		}
	}
}

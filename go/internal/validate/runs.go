package validate

import (
	"strings"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// pathEnd follows each code in the path of an areaRun.
const pathEnd = "\x00"

// areaRun is consecutive rows with the same area codes.
type areaRun struct {
	// path is the full code of each area from the top.
	path string
	rows int
}

// depthOf is how far an entity lies below the root.
func depthOf(e *schema.Entity) int { return len(e.Path()) - 1 }

// codeAt is the run's code at a depth. The root's is empty.
func (a areaRun) codeAt(depth int) (code string) {
	rest := a.path
	for range depth {
		code, rest, _ = strings.Cut(rest, pathEnd)
	}
	return code
}

// parentPath is the path without its last code.
func (a areaRun) parentPath() string {
	lastStart := strings.LastIndex(strings.TrimSuffix(a.path, pathEnd), pathEnd) + 1
	return a.path[:lastStart]
}

func showPath(path string) string {
	return strings.ReplaceAll(strings.TrimSuffix(path, pathEnd), pathEnd, " > ")
}

// findRuns cuts rows wherever any column of codes changes.
func findRuns(codes []*column.Vector, rows int) (runs []areaRun) {
	runEnds := make([]int, len(codes)) // of each column's present run
	var path []byte
	if len(codes) > 0 {
		runs = make([]areaRun, 0, codes[len(codes)-1].Values.Len())
	}
	for row := 0; row < rows; {
		end := rows
		path = path[:0]
		for i, v := range codes {
			if runEnds[i] <= row {
				runEnds[i] = v.RunEnd(row)
			}
			end = min(end, runEnds[i])
			path = append(path, v.Values.Text(v.Entry(row))...)
			path = append(path, pathEnd...)
		}
		runs = append(runs, areaRun{path: string(path), rows: end - row})
		row = end
	}
	return runs
}

// eachArea yields each run of a row group with its rows there.
func (g *rowGroup) eachArea(yield func(areaRun, column.Span) bool) {
	start := 0
	for _, area := range g.areas {
		if !yield(area, column.Span{Lo: start, Hi: start + area.rows}) {
			return
		}
		start += area.rows
	}
}

package validate

import (
	"slices"
	"strings"

	"rxdb/go/internal/model/column"
)

// areaIndex finds the rows of an area table. Codes mostly ascend and are asked for in order,
// so sorting them and remembering the last answer is quicker than a map.
type areaIndex struct {
	paths, codes []string // by row
	byCode       []uint32 // the rows, in the order of their codes
	last         int
}

func newAreaIndex(paths, codes []string) *areaIndex {
	byCode := column.Ascending(len(codes))
	if !slices.IsSorted(codes) {
		slices.SortStableFunc(byCode, func(a, b uint32) int { return strings.Compare(codes[a], codes[b]) })
	}
	return &areaIndex{paths: paths, codes: codes, byCode: byCode}
}

// repeats lists the rows whose code an earlier row has.
func (x *areaIndex) repeats() (rows []int) {
	for i := 1; i < len(x.byCode); i++ {
		if x.codes[x.byCode[i]] == x.codes[x.byCode[i-1]] {
			rows = append(rows, int(x.byCode[i]))
		}
	}
	return rows
}

func (x *areaIndex) find(code string) (row int, known bool) {
	for row := x.last; row < min(x.last+2, len(x.codes)); row++ {
		if x.codes[row] == code {
			x.last = row
			return row, true
		}
	}
	compare := func(row uint32, code string) int { return strings.Compare(x.codes[row], code) }
	at, known := slices.BinarySearchFunc(x.byCode, code, compare)
	if !known {
		return 0, false
	}
	x.last = int(x.byCode[at])
	return x.last, true
}

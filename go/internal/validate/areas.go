package validate

import (
	"maps"
	"slices"
	"strings"

	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
)

// areaIndex finds the rows of an area table.
type areaIndex struct {
	byPath, byCode map[string]int
}

var rootIndex = &areaIndex{map[string]int{"": 0}, map[string]int{"": 0}}

// checkAreas checks what spans parts: that area codes are unique, that every row's
// areas exist, that no area's records are split, and the rows of each partition.
func (r *run) checkAreas(scans map[*dataset.File]*scanned) {
	r.ran(checkRows, checkKeys, checkParents)
	indexes := map[*schema.Entity]*areaIndex{r.Schema.Root(): rootIndex}
	for _, t := range r.Tables {
		if slices.ContainsFunc(t.Files, func(f *dataset.File) bool { return scans[f].incomplete }) {
			r.fail(checkRows, "%s was not checked in full: a file cannot be read", t.Entity.Name)
			r.fail(checkParents, "%s was not checked in full: a file cannot be read", t.Entity.Name)
			continue
		}
		if t.Entity.Area {
			indexes[t.Entity] = r.indexAreas(t, scans)
		}
		if !t.Entity.IsRoot() {
			r.checkOrder(t, scans, indexes[t.Entity.Parent.Scope()])
		}
	}
	for p, files := range r.Parts {
		level := r.Schema.Named(r.Manifest.Parts[p].Level)
		for _, file := range files {
			if r.checkpoints[p] == nil {
				r.fail(checkRows, "%s was not counted: its checkpoint is unusable", file.Path)
			} else if !scans[file].incomplete && indexes[level] != nil {
				r.checkPartitions(file, scans[file].areas, r.checkpoints[p].Partitions, level, indexes[level])
			}
		}
	}
}

func (r *run) indexAreas(t *dataset.StoredTable, scans map[*dataset.File]*scanned) *areaIndex {
	size := min(t.Rows, 1<<20)
	index, depth := &areaIndex{make(map[string]int, size), make(map[string]int, size)}, len(t.Entity.Path())-1
	for _, file := range t.Files {
		for _, area := range scans[file].areas {
			code := area.codeAt(depth)
			if _, seen := index.byCode[code]; seen || area.rows > 1 {
				r.failAt(checkKeys, file.Path, "the code %q is not unique", code)
			}
			row := len(index.byPath)
			index.byPath[area.path], index.byCode[code] = row, row
		}
	}
	return index
}

// checkOrder checks that a table's rows lie in known areas, in the areas' order.
// A scope's records are all in one run, or their numbers would restart and repeat.
func (r *run) checkOrder(t *dataset.StoredTable, scans map[*dataset.File]*scanned, above *areaIndex) {
	last := -1
	for _, file := range t.Files {
		bounds, levels := dataset.Bounds{}, t.Entity.Scope().Path()[1:]
		for _, area := range scans[file].areas {
			for depth, level := range levels {
				bounds.Include(level.Name, area.codeAt(depth+1))
			}
			if above == nil {
				continue
			}
			path := area.path
			if t.Entity.Area {
				path = path[:strings.LastIndexByte(path[:len(path)-1], 0)+1]
			}
			row, known := above.byPath[path]
			if !known {
				r.failAt(checkParents, file.Path, "%d rows lie in the areas %q, which are not in %s", area.rows, showPath(path), t.Entity.Parent.Scope().Name)
				continue
			}
			if row < last || row == last && t.Entity.IsRecord() {
				r.failAt(checkKeys, file.Path, "the rows of area %q are out of order or occur twice", showPath(area.path))
			}
			last = row
		}
		if !maps.Equal(bounds, file.Bounds) {
			r.fail(checkRows, "%s does not hold the areas that the manifest gives it", file.Path)
		}
	}
}

func showPath(path string) string {
	return strings.ReplaceAll(strings.TrimSuffix(path, "\x00"), "\x00", " > ")
}

// checkPartitions counts a file's rows in each partition.
func (r *run) checkPartitions(file *dataset.File, areas []areaRun, p dataset.Partitions, level *schema.Entity, index *areaIndex) {
	expected, actual := p.Expected[file.FileEntry.Entity], p.Actual[file.FileEntry.Entity]
	if len(p.LastCodes) != len(p.Codes) || len(expected) != len(p.Codes) || !slices.Equal(expected, actual) {
		r.fail(checkRows, "%s: its checkpoint's expected and actual rows disagree", file.Path)
		return
	}
	lasts := make([]int, len(p.Codes))
	for i, code := range p.LastCodes {
		lasts[i] = index.byCode[code]
	}
	counts, depth := make([]int64, len(p.Codes)), len(level.Path())-1
	for _, area := range areas {
		row, known := index.byCode[area.codeAt(depth)]
		i, _ := slices.BinarySearch(lasts, row)
		if !known || i == len(lasts) || index.byCode[p.Codes[i]] > row {
			r.failAt(checkRows, file.Path, "%d rows lie in %s %q, outside the part's partitions", area.rows, level.Name, area.codeAt(depth))
			continue
		}
		counts[i] += int64(area.rows)
	}
	for i, count := range counts {
		if count != expected[i] {
			r.failAt(checkRows, file.Path, "%s %s has %d rows, and the engine counted %d", level.Name, dataset.DescribeRange(p.Codes[i], p.LastCodes[i]), count, expected[i])
		}
	}
}

package validate

import (
	"maps"
	"slices"

	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/dataset"
)

// scans is what was found in each file.
type scans map[*dataset.File]*scanned

// checkAreas checks what spans parts: that area codes are unique, that every row's
// areas exist, that no area's records are split, and the rows of each partition.
func (r *run) checkAreas(found scans) {
	r.ran(checkRows, checkKeys, checkParents)
	indexes := map[*schema.Entity]*areaIndex{r.Schema.Root(): newAreaIndex([]string{""}, []string{""})}
	for _, t := range r.Tables {
		e := t.Entity
		if slices.ContainsFunc(t.Files, func(f *dataset.File) bool { return found[f].incomplete }) {
			r.fail(checkRows, "%s was not checked in full: a file cannot be read", e.Name)
			r.fail(checkParents, "%s was not checked in full: a file cannot be read", e.Name)
			continue
		}
		if e.IsRoot() {
			continue
		}
		if e.Area {
			indexes[e] = r.indexAreas(t, found)
		}
		r.checkBounds(t, found)
		if above := indexes[e.Parent.Scope()]; above != nil {
			r.checkOrder(t, found, above)
		}
	}
	for p, files := range r.Parts {
		level := r.Schema.Named(r.Manifest.Parts[p].Level)
		for _, file := range files {
			if r.checkpoints[p] == nil {
				r.fail(checkRows, "%s was not counted: its checkpoint is unusable", file.Path)
			} else if !found[file].incomplete && indexes[level] != nil {
				r.checkPartitions(file, found[file].areas, r.checkpoints[p].Partitions, level, indexes[level])
			}
		}
	}
}

// indexAreas builds its own index, where readers use StoredTable.AreaRows, because it must see the repeats.
func (r *run) indexAreas(t *dataset.StoredTable, found scans) *areaIndex {
	var paths, codes []string
	var files []*dataset.File
	depth := depthOf(t.Entity)
	const repeated = "the code %q is not unique"
	for _, file := range t.Files {
		paths, codes = slices.Grow(paths, len(found[file].areas)), slices.Grow(codes, len(found[file].areas))
		for _, area := range found[file].areas {
			if area.rows > 1 {
				r.failAt(checkKeys, file.Path, repeated, area.codeAt(depth))
			}
			paths = append(paths, area.path)
			codes = append(codes, area.codeAt(depth))
			files = append(files, file)
		}
	}
	index := newAreaIndex(paths, codes)
	for _, row := range index.repeats() {
		r.failAt(checkKeys, files[row].Path, repeated, codes[row])
	}
	return index
}

// checkBounds checks the least and greatest codes by which a selection passes over each file.
func (r *run) checkBounds(t *dataset.StoredTable, found scans) {
	levels := t.Entity.Scope().Path()[1:]
	for _, file := range t.Files {
		bounds := dataset.Bounds{}
		areas := found[file].areas
		for i := 0; i < len(levels) && len(areas) > 0; i++ {
			least, greatest := areas[0].codeAt(i+1), ""
			for _, area := range areas {
				code := area.codeAt(i + 1)
				least, greatest = min(least, code), max(greatest, code)
			}
			bounds[levels[i].Name] = [2]string{least, greatest}
		}
		if !maps.Equal(bounds, file.Bounds) {
			r.fail(checkRows, "%s does not hold the areas that the manifest gives it", file.Path)
		}
	}
}

// checkOrder checks that a table's rows lie in known areas, in the areas' order.
// A scope's records are all in one run, or their numbers would restart and repeat.
func (r *run) checkOrder(t *dataset.StoredTable, found scans, above *areaIndex) {
	last := -1
	depth := depthOf(t.Entity.Parent.Scope())
	for _, file := range t.Files {
		for _, area := range found[file].areas {
			path := area.path
			if t.Entity.Area {
				path = area.parentPath()
			}
			row, known := above.find(area.codeAt(depth))
			if !known || above.paths[row] != path {
				const format = "%d rows lie in the areas %q, which are not in %s"
				r.failAt(checkParents, file.Path, format, area.rows, showPath(path), t.Entity.Parent.Scope().Name)
				continue
			}
			split := row == last && t.Entity.IsRecord()
			if row < last || split {
				const format = "the rows of area %q are out of order or occur twice"
				r.failAt(checkKeys, file.Path, format, showPath(area.path))
			}
			last = row
		}
	}
}

// checkPartitions counts a file's rows in each partition.
func (r *run) checkPartitions(
	file *dataset.File, areas []areaRun, p dataset.Partitions, level *schema.Entity, index *areaIndex,
) {
	expected := p.Expected[file.FileEntry.Entity]
	actual := p.Actual[file.FileEntry.Entity]
	if len(p.LastCodes) != len(p.Codes) || len(expected) != len(p.Codes) || !slices.Equal(expected, actual) {
		r.fail(checkRows, "%s: its checkpoint's expected and actual rows disagree", file.Path)
		return
	}
	firstRows, lastRows := make([]int, len(p.Codes)), make([]int, len(p.Codes))
	for i, code := range p.LastCodes {
		firstRows[i], _ = index.find(p.Codes[i])
		lastRows[i], _ = index.find(code)
	}
	counts := make([]int64, len(p.Codes))
	depth := depthOf(level)
	for _, area := range areas {
		code := area.codeAt(depth)
		row, known := index.find(code)
		partition, _ := slices.BinarySearch(lastRows, row)
		if !known || partition == len(lastRows) || firstRows[partition] > row {
			const format = "%d rows lie in %s %q, outside the part's partitions"
			r.failAt(checkRows, file.Path, format, area.rows, level.Name, code)
			continue
		}
		counts[partition] += int64(area.rows)
	}
	for i, count := range counts {
		if count != expected[i] {
			codes := dataset.DescribeRange(p.Codes[i], p.LastCodes[i])
			const format = "%s %s has %d rows, and the engine counted %d"
			r.failAt(checkRows, file.Path, format, level.Name, codes, count, expected[i])
		}
	}
}

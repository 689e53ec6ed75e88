package dataset

import (
	"rxdb/go/internal/base/notice"
	"rxdb/go/internal/model/schema"
)

// wholeAreas gives the full codes of the areas that are known to be whole, by entity, or nil if everything is.
// Where the manifest does not list them, they are the selected ones.
func (d *Dataset) wholeAreas() map[*schema.Entity]map[string]bool {
	listed := d.Manifest.WholeAreas
	if listed == nil {
		listed = d.Manifest.Request.Selection
	}
	if len(listed) == 0 {
		return nil
	}
	whole := map[*schema.Entity]map[string]bool{}
	for _, area := range listed {
		level := d.Schema.Named(area.Entity)
		if level == nil {
			level, _ = d.Schema.Entity(area.Entity) // nil for a level below the extracted tables
		}
		if whole[level] == nil {
			whole[level] = map[string]bool{}
		}
		whole[level][area.Code] = true
	}
	if whole[d.Schema.Root()] != nil {
		return nil
	}
	return whole
}

// Subset names the areas that were selected, or is "" if the dataset has all of its source's.
func (d *Dataset) Subset() string {
	if d.wholeAreas() == nil {
		return ""
	}
	names := make([]string, len(d.Manifest.Request.Selection))
	for i, area := range d.Manifest.Request.Selection {
		names[i] = area.Entity + " " + area.Code
	}
	return notice.Some(names)
}

// PartlyPresent returns those of a level's full codes whose areas the dataset holds only some of.
func (d *Dataset) PartlyPresent(level *schema.Entity, codes []string) (partial []string) {
	whole := d.wholeAreas()
	if whole == nil {
		return nil
	}
	for _, code := range codes {
		if !liesWithin(level, code, whole) {
			partial = append(partial, code)
		}
	}
	return partial
}

// liesWithin relies on a full code starting with those of the areas above it.
func liesWithin(level *schema.Entity, code string, areas map[*schema.Entity]map[string]bool) bool {
	for _, above := range level.Path() {
		for end := range len(code) + 1 {
			if areas[above][code[:end]] {
				return true
			}
		}
	}
	return false
}

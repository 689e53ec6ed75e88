package selection

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/base/notice"
	"rxdb/go/internal/engine"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// Finder looks up areas' codes.
type Finder interface {
	// Find returns the row of the area with a full code, or -1.
	Find(level *schema.Entity, code string) (int, error)
	// Codes lists a level's full codes.
	Codes(level *schema.Entity) (*column.Values, error)
}

// fewLookUps are made by walking down the tree. For more, it pays to index a whole level.
const fewLookUps = 32

type treeFinder struct {
	engine.Tree
	lookUps int
	rowOf   map[*schema.Entity]map[string]int
}

// InTree finds areas in a database.
func InTree(tree engine.Tree) Finder {
	return &treeFinder{Tree: tree, rowOf: map[*schema.Entity]map[string]int{}}
}

func (t *treeFinder) Find(level *schema.Entity, code string) (int, error) {
	t.lookUps++
	if t.lookUps <= fewLookUps {
		return engine.Find(t, level, code)
	}
	if t.rowOf[level] == nil {
		codes, err := t.Codes(level)
		if err != nil {
			return 0, err
		}
		t.rowOf[level] = make(map[string]int, codes.Len())
		for row := range codes.Len() {
			t.rowOf[level][codes.Format(row)] = row
		}
	}
	if row, found := t.rowOf[level][code]; found {
		return row, nil
	}
	return -1, nil
}

func (t *treeFinder) Codes(level *schema.Entity) (*column.Values, error) {
	return engine.Codes(t, level, column.Span{Hi: t.Rows(level)})
}

// AreaLevel finds an entity that must be an area.
func AreaLevel(s *schema.Schema, name string) (*schema.Entity, error) {
	e, err := s.Entity(name)
	if err == nil && e.Area {
		return e, nil
	}
	choices := "the areas here are: " + cmp.Or(strings.Join(areaNames(s), ", "), "none")
	if err == nil {
		reason := cmp.Or(e.NotAreaBecause, "it is not selectable")
		return nil, fault.New(fault.Usage, "%s is not an area (%s); %s", e.Name, reason, choices)
	}
	v, notVariable := s.Variable(name, s.Entities)
	switch {
	case fault.KindOf(notVariable) == fault.VariableAmbiguity:
		return nil, fault.New(fault.Usage, "%s is a variable, and a selection takes an area; %s", name, choices)
	case notVariable != nil:
		return nil, err
	case v.Entity.Area:
		return nil, fault.New(fault.Usage, "%s is a variable; to select by area, name the entity %s with a full code",
			v.FullName(), v.Entity.Name)
	}
	return nil, fault.New(fault.Usage, "%s is a variable, and a selection takes an area; %s", v.FullName(), choices)
}

func areaNames(s *schema.Schema) (names []string) {
	for _, e := range s.Entities {
		if e.Area {
			names = append(names, e.Name)
		}
	}
	return names
}

// Select looks areas up. An unknown code is an error.
func Select(s *schema.Schema, areas []Area, finder Finder) (Selection, error) {
	spans := map[*schema.Entity][]column.Span{}
	for _, area := range areas {
		level, err := AreaLevel(s, area.Entity)
		if err != nil {
			return nil, err
		}
		row, err := finder.Find(level, area.Code)
		if err == nil && row < 0 {
			row, err = findNear(finder, level, area.Code)
		}
		if err != nil {
			return nil, err
		}
		spans[level] = append(spans[level], column.Span{Lo: row, Hi: row + 1})
	}
	var selection Selection
	for _, level := range s.Entities {
		if spans[level] != nil {
			selection = append(selection, engine.Areas{Level: level, Spans: column.Union(spans[level])})
		}
	}
	return selection, nil
}

// UnknownArea is a code that no area of its level has.
type UnknownArea struct {
	Level *schema.Entity
	Code  string
	// Hint says what may have been meant.
	Hint string
}

func (u *UnknownArea) Error() string {
	return fmt.Sprintf("there is no %s with the code %q%s", u.Level.Name, u.Code, u.Hint)
}

// findNear finds the one area whose code differs only by blanks at its ends, which nobody can see.
// For any other near miss it says what may have been meant.
func findNear(finder Finder, level *schema.Entity, asked string) (int, error) {
	codes, err := finder.Codes(level)
	if err != nil {
		return 0, err
	}
	var blankRows []int
	var sameNumber, sameEnd []string
	bare := strings.TrimSpace(asked)
	for row := range codes.Len() {
		code := codes.Format(row)
		trimmed := strings.TrimSpace(code)
		switch {
		case trimmed == bare:
			blankRows = append(blankRows, row)
			sameNumber = append(sameNumber, strconv.Quote(code))
		case schema.Unpadded(trimmed) == schema.Unpadded(bare):
			sameNumber = append(sameNumber, strconv.Quote(code))
		case bare != "" && !level.Parent.IsRoot() && strings.HasSuffix(trimmed, bare):
			sameEnd = append(sameEnd, strconv.Quote(code))
		}
	}
	unknown := &UnknownArea{Level: level, Code: asked}
	switch {
	case len(blankRows) == 1:
		return blankRows[0], nil
	case len(sameNumber) > 0:
		unknown.Hint = "; did you mean " + notice.Some(sameNumber) + "?"
	case len(sameEnd) > 0:
		unknown.Hint = fmt.Sprintf("; a full code starts with that of its %s, as in %s",
			level.Parent.Name, notice.Some(sameEnd))
	case codes.Len() > 0:
		unknown.Hint = fmt.Sprintf("; its codes look like %q, and `areas` lists them", codes.Format(0))
	}
	return 0, fault.New(fault.Usage, "%w", unknown)
}

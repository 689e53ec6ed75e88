// Package layout defines the columns of each entity's table.
package layout

import (
	"slices"
	"strings"
	"sync"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
)

// Role says what a column holds.
type Role string

const (
	Code     Role = "cmpcode"  // an area's full code
	Key      Role = "key"      // <scope's code>:<seq>
	Seq      Role = "seq"      // a record's number within its identity scope
	Pos      Role = "pos"      // a record's number within its parent
	Variable Role = "variable" // stored values
	State    Role = "state"    // why a variable is null
)

// StateSuffix turns a variable's name into its state column's.
const StateSuffix = "__state"

// Column is one column of a table.
type Column struct {
	Name string
	Role Role
	// Entity is the one that the column describes: the table's own or an ancestor.
	Entity   *schema.Entity
	Variable *schema.Variable // for Variable and State
}

// Type is the column's physical type.
func (c Column) Type() column.Type {
	switch c.Role {
	case Variable:
		return c.Variable.Type
	case Seq, Pos:
		return column.Int32
	}
	return column.Text
}

// Nullable reports whether the column can hold nulls.
func (c Column) Nullable() bool { return c.Role == Variable && c.Variable.HasStates }

// ReadsNulls reports whether the column can have nulls when it is read, which a code's label can add.
func (c Column) ReadsNulls() bool { return c.Role == Variable && c.Variable.ReadsNulls() }

// Generated reports whether the column is a code, key, number or position.
func (c Column) Generated() bool { return c.Variable == nil }

// Layout is the columns of one entity's table: generated ones, variables, states.
type Layout struct {
	Entity  *schema.Entity
	Columns []Column
	// variables finds a column among thousands. It is made at first use, when Columns is complete.
	variables     map[variableColumn]int
	makeVariables sync.Once
}

type variableColumn struct {
	role Role
	name string
}

// NewLayout lays out a table that holds the given variables of e.
func NewLayout(e *schema.Entity, variables []*schema.Variable) *Layout {
	l := &Layout{Entity: e}
	// All stored names count, so that a generated name does not depend on the request.
	taken := map[string]bool{}
	for _, v := range e.Variables {
		taken[strings.ToLower(v.Name)] = true
	}
	add := func(c Column) {
		c.Name = Claim(taken, c.Name)
		l.Columns = append(l.Columns, c)
	}
	for _, a := range e.Path()[1:] {
		for _, role := range generatedRoles(a, e) {
			add(Column{Name: strings.ToLower(a.Name) + "_" + string(role), Role: role, Entity: a})
		}
	}
	for _, v := range variables {
		l.Columns = append(l.Columns, Column{Name: v.Name, Role: Variable, Entity: e, Variable: v})
	}
	for _, v := range variables {
		if v.HasStates {
			add(Column{Name: v.Name + StateSuffix, Role: State, Entity: e, Variable: v})
		}
	}
	return l
}

// generatedRoles lists the columns that identify a, which is e or an ancestor, in the table of e.
func generatedRoles(a, e *schema.Entity) []Role {
	switch {
	case a.Area:
		return []Role{Code}
	case a == e && e.Parent.IsRecord():
		return []Role{Key, Seq, Pos}
	}
	return []Role{Key, Seq}
}

// AsRead is the columns as users get them, with a state column for every variable that can be null when read.
func (l *Layout) AsRead() []Column {
	columns := slices.DeleteFunc(slices.Clone(l.Columns), func(c Column) bool { return c.Role == State })
	taken := map[string]bool{}
	storedStates := map[*schema.Variable]Column{}
	for _, c := range l.Columns {
		taken[strings.ToLower(c.Name)] = true
		if c.Role == State {
			storedStates[c.Variable] = c
		}
	}
	for _, c := range l.Columns {
		if !c.ReadsNulls() {
			continue
		}
		state, stored := storedStates[c.Variable]
		if !stored {
			name := Claim(taken, c.Name+StateSuffix)
			state = Column{Name: name, Role: State, Entity: c.Entity, Variable: c.Variable}
		}
		columns = append(columns, state)
	}
	return columns
}

// Claim adds underscores to a name until it is free, ignoring case, and takes it. The keys of taken are in lower case.
func Claim(taken map[string]bool, name string) string {
	for taken[strings.ToLower(name)] {
		name += "_"
	}
	taken[strings.ToLower(name)] = true
	return name
}

// Find returns the position of the generated column with this role for an entity, or -1.
func (l *Layout) Find(role Role, e *schema.Entity) int {
	return slices.IndexFunc(l.Columns, func(c Column) bool { return c.Role == role && c.Entity == e })
}

// FindVariable returns the position of a variable's Variable or State column, or -1.
func (l *Layout) FindVariable(role Role, v *schema.Variable) int {
	l.makeVariables.Do(func() {
		l.variables = map[variableColumn]int{}
		for i, c := range l.Columns {
			if !c.Generated() {
				l.variables[variableColumn{c.Role, c.Variable.Name}] = i
			}
		}
	})
	if i, found := l.variables[variableColumn{role, v.Name}]; found {
		return i
	}
	return -1
}

// KeyColumn is the position of the column that identifies a row. The root has none: -1.
func (l *Layout) KeyColumn() int { return max(l.Find(Key, l.Entity), l.Find(Code, l.Entity)) }

package expression

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/duckdb"
)

// reference is a column's name as it is written.
type reference struct {
	parts []string
	// quoted says that the last part is in double quotes, which pass over aliases.
	quoted bool
}

func (c *compiler) referenceAt(node duckdb.Node) reference {
	parts := node.Texts("column_names")
	return reference{parts: parts, quoted: strings.Contains(c.text, duckdb.Name(parts[len(parts)-1]))}
}

func (r reference) String() string { return strings.Join(r.parts, ".") }

func (r reference) within(e *schema.Entity) string { return e.Name + "." + r.parts[len(r.parts)-1] }

// lookUp finds a column of e or of an ancestor. The name of an entity stands for its code or key.
func lookUp(source scan.Source, e *schema.Entity, name reference) (layout.Column, error) {
	parts := name.parts
	if len(parts) == 1 {
		c, err := scan.Dimension(source, e, parts[0])
		named, unnamed := source.Schema().Entity(parts[0])
		if err != nil && unnamed == nil && named.IsRecord() && named.Contains(e) {
			return layout.Column{Role: layout.Key, Entity: named}, nil
		}
		return c, err
	}
	owner, err := source.Schema().Entity(parts[0])
	if err == nil && owner.Contains(e) && len(parts) == 2 {
		if c, err := scan.Column(source, owner, parts[1]); err == nil && c.Generated() {
			return c, nil
		}
	}
	c, err := scan.Column(source, e, name.String())
	if fault.KindOf(err) == fault.VariableAmbiguity && len(parts) == 2 && name.quoted {
		return scan.Column(source, e, fmt.Sprintf(`%s."%s"`, parts[0], parts[1]))
	}
	return c, err
}

// ownColumn finds a column that the row has, and tells a descendant's how to get there.
func (c *compiler) ownColumn(node duckdb.Node) (layout.Column, error) {
	name := c.referenceAt(node)
	found, err := lookUp(c.source, c.entity, name)
	if err == nil {
		return found, nil
	}
	if below := c.inDescendants(name); fault.KindOf(err) == fault.Usage && len(below) > 0 {
		const format = "%[1]s is of %[2]s, and one %[3]s can have many; aggregate it, as in max(%[1]s) or " +
			"count(*) FILTER (%[1]s = 1)"
		err = fmt.Errorf(format, name.within(below[0].Entity), below[0].Entity.Name, c.entity.Name)
	}
	if name.quoted && fault.KindOf(err) == fault.Usage {
		err = fmt.Errorf("%w Double quotes are for names, and single quotes for text", err)
	}
	return found, c.mistakeAt(node, err.Error())
}

// inDescendants lists the descendants' own columns that answer to a name.
func (c *compiler) inDescendants(name reference) (found []layout.Column) {
	for _, e := range c.source.Schema().Entities {
		if e == c.entity || !c.entity.Contains(e) {
			continue
		}
		if column, err := lookUp(c.source, e, name); err == nil && column.Entity == e {
			found = append(found, column)
		}
	}
	return found
}

// anyColumn finds a column for an aggregate: of a descendant, or the row's own.
func (c *compiler) anyColumn(node duckdb.Node) (layout.Column, error) {
	name := c.referenceAt(node)
	found := c.inDescendants(name)
	own, err := lookUp(c.source, c.entity, name)
	if err == nil {
		found = append(found, own)
	}
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) == 0 {
		related := slices.DeleteFunc(slices.Clone(c.source.Schema().Entities), func(e *schema.Entity) bool {
			return !e.Contains(c.entity) && !c.entity.Contains(e)
		})
		_, unknown := c.source.Schema().Variable(name.String(), related)
		return own, c.mistakeAt(node, cmp.Or(unknown, err).Error())
	}
	var names []string
	for _, column := range found {
		names = append(names, name.within(column.Entity))
	}
	return own, c.mistakeAt(node, "this fits "+strings.Join(names, " and ")+"; name one in full")
}

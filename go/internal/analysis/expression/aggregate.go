package expression

import (
	"fmt"
	"strings"

	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/duckdb"
)

// aggregate is a value for each row of owner, computed over its rows of a descendant.
type aggregate struct {
	// The first of the formula's inputs is the owner's slot.
	formula
	owner, over *schema.Entity
	// ofNone is the value where there are no such rows.
	ofNone column.Values
	// fold is nil if DuckDB must do the grouping.
	fold *fold
}

const slotColumn = "owner slot"

// resolveAggregate makes an aggregate one input of the formula around it.
func (c *compiler) resolveAggregate(node duckdb.Node, outer *formula) error {
	a := &aggregate{owner: c.entity, over: c.entity}
	a.inputs = []*input{{FeedColumn: duckdb.FeedColumn{Name: slotColumn, Type: column.Int64}}}
	if err := c.countRowsOfKey(node, a); err != nil {
		return err
	}
	if err := c.resolveArguments(node, a); err != nil {
		return err
	}
	if a.over == c.entity {
		return c.mistakeAt(node, c.noDescendantNamed())
	}
	name := strings.ToLower(node.Text("function_name"))
	if err := c.bind(node, &a.formula); err != nil {
		return err
	}
	if name == "count_if" || name == "countif" {
		a.sql = "coalesce(" + a.sql + ", 0)"
	}
	columns, err := c.db.Columns(c.ctx, "SELECT "+a.value()+a.from(), duckdb.FeedOf(a.feedColumns()))
	if err != nil {
		return c.mistakeAt(node, gist(err))
	}
	a.ofNone = columns[0]
	if a.fold, err = c.asFold(node, a); err != nil {
		return err
	}
	in := &input{aggregate: a, boolean: a.Boolean}
	in.FeedColumn = duckdb.FeedColumn{Name: fmt.Sprintf("%s %d", name, len(outer.inputs)), Type: a.Type}
	outer.inputs = append(outer.inputs, in)
	refer(node, in)
	return nil
}

func (c *compiler) noDescendantNamed() string {
	e := c.entity
	if len(e.Children) == 0 {
		const format = "an aggregate runs over descendants, and %s has none; `define` it on an ancestor"
		return fmt.Sprintf(format, e.Name)
	}
	const format = "an aggregate runs over the descendants of %s that it names, and this names none; " +
		"to count them, write count(%s)"
	return fmt.Sprintf(format, e.Name, e.Children[0].Name)
}

// countRowsOfKey turns the count of a key, which is never null, into count(*), so that no key has to be made.
func (c *compiler) countRowsOfKey(node duckdb.Node, a *aggregate) error {
	arguments := node.Nodes("children")
	isPlainCount := strings.EqualFold(node.Text("function_name"), "count") && node["distinct"] == false
	if !isPlainCount || len(arguments) != 1 || arguments[0].Text("class") != "COLUMN_REF" {
		return nil
	}
	found, err := c.anyColumn(arguments[0])
	if err != nil || !found.Generated() {
		return err
	}
	node["function_name"] = "count_star"
	node["children"] = []any{}
	return c.extend(a, found.Entity, arguments[0])
}

func (c *compiler) resolveArguments(node duckdb.Node, a *aggregate) error {
	for _, operand := range node.Operands() {
		isAggregate, err := c.check(operand)
		switch {
		case err != nil:
		case isAggregate:
			err = c.mistakeAt(operand, "an aggregate cannot hold another; define the inner one as a variable first")
		case operand.Text("class") == "COLUMN_REF":
			err = c.resolveArgument(operand, a)
		default:
			err = c.resolveArguments(operand, a)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *compiler) resolveArgument(node duckdb.Node, a *aggregate) error {
	found, err := c.anyColumn(node)
	if err != nil {
		return err
	}
	if err := c.extend(a, found.Entity, node); err != nil {
		return err
	}
	refer(node, a.addColumn(found))
	return nil
}

// extend has an aggregate run over the lowest entity that it names.
func (c *compiler) extend(a *aggregate, named *schema.Entity, node duckdb.Node) error {
	switch {
	case a.over.Contains(named):
		a.over = named
	case !named.Contains(a.over):
		const format = "%s and %s lie on different branches; aggregate each apart"
		return c.mistakeAt(node, fmt.Sprintf(format, a.over.Name, named.Name))
	}
	return nil
}

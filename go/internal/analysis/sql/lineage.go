package sql

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/duckdb"
)

// traced is a column of a relation within a query. variable is nil unless it is one's values, unchanged.
type traced struct {
	relation, name string
	variable       *schema.Variable
}

// tracer follows columns through a query. It gives up on whatever it does not know, which costs only labels.
type tracer struct {
	source scan.Source
	// named are the common table expressions in scope, by their names in lower case.
	named map[string][]traced
}

// find returns the variable of the columns of that name, if they all have the same. relation may be "".
func find(columns []traced, relation, name string) (v *schema.Variable) {
	found := false
	for _, c := range columns {
		if !strings.EqualFold(c.name, name) || (relation != "" && !strings.EqualFold(c.relation, relation)) {
			continue
		}
		if found && c.variable != v {
			return nil
		}
		v = c.variable
		found = true
	}
	return v
}

func (t tracer) query(node duckdb.Node) (columns []traced) {
	t.named = maps.Clone(t.named)
	if t.named == nil {
		t.named = map[string][]traced{}
	}
	for _, entry := range node.Node("cte_map").Nodes("map") {
		definition := entry.Node("value")
		inner := t.query(definition.Node("query").Node("node"))
		if len(definition.List("aliases")) > 0 {
			inner = nil
		}
		t.named[strings.ToLower(entry.Text("key"))] = inner
	}
	if node.Text("type") != "SELECT_NODE" {
		return nil
	}
	from := t.relation(node.Node("from_table"))
	for _, item := range node.Nodes("select_list") {
		columns = append(columns, selected(item, from)...)
	}
	return columns
}

func (t tracer) relation(node duckdb.Node) (columns []traced) {
	name := node.Text("table_name")
	switch node.Text("type") {
	case "JOIN":
		return joined(node, t.relation(node.Node("left")), t.relation(node.Node("right")))
	case "SUBQUERY":
		columns = t.query(node.Node("subquery").Node("node"))
	case "BASE_TABLE":
		columns = t.table(name)
	}
	if len(node.List("column_name_alias")) > 0 {
		return nil
	}
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].relation = cmp.Or(node.Text("alias"), name)
	}
	return columns
}

// joined is the columns of a join. One that the sides share may take its values from the right, which is
// perhaps not traced.
func joined(join duckdb.Node, left, right []traced) []traced {
	columns := slices.Concat(left, right)
	if kind := join.Text("join_type"); kind != "FULL" && kind != "RIGHT" {
		return columns
	}
	if join.Text("ref_type") == "NATURAL" {
		return nil
	}
	for _, name := range join.Texts("using_columns") {
		if find(left, "", name) != find(right, "", name) {
			columns = append(columns, traced{name: name})
		}
	}
	return columns
}

func (t tracer) table(name string) (columns []traced) {
	if named, isNamed := t.named[strings.ToLower(name)]; isNamed {
		return named
	}
	for _, e := range t.source.Schema().Entities {
		if !strings.EqualFold(e.Name, name) {
			continue
		}
		for _, v := range e.Variables {
			columns = append(columns, traced{name: v.Name, variable: v})
		}
	}
	return columns
}

// selected is the columns that one item of a select list gives.
func selected(item duckdb.Node, from []traced) []traced {
	alias := item.Text("alias")
	switch item.Text("class") {
	case "COLUMN_REF":
		parts := item.Texts("column_names")
		name := parts[len(parts)-1]
		relation := strings.Join(parts[:len(parts)-1], ".")
		return []traced{{name: cmp.Or(alias, name), variable: find(from, relation, name)}}
	case "STAR":
		return starred(item, from)
	}
	return []traced{{name: alias}}
}

func starred(star duckdb.Node, from []traced) []traced {
	isPlain := star["columns"] == false && len(star.List("rename_list"))+len(star.List("qualified_exclude_list")) == 0
	if !isPlain {
		return nil
	}
	leftOut := star.Texts("exclude_list")
	for _, replaced := range star.Nodes("replace_list") {
		leftOut = append(leftOut, replaced.Text("key"))
	}
	relation := star.Text("relation_name")
	return slices.DeleteFunc(slices.Clone(from), func(c traced) bool {
		isIt := func(name string) bool { return strings.EqualFold(name, c.name) }
		return slices.ContainsFunc(leftOut, isIt) || (relation != "" && !strings.EqualFold(c.relation, relation))
	})
}

package expression

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
	"rxdb/go/internal/store/duckdb"
)

// prefix makes a query of an expression, for DuckDB's parser.
const prefix = "SELECT "

type compiler struct {
	ctx    context.Context
	db     *duckdb.DB
	source scan.Source
	entity *schema.Entity
	text   string
}

// parse returns the tree of a text that is one expression and nothing more.
func (c *compiler) parse() (duckdb.Node, error) {
	if strings.TrimSpace(c.text) == "" {
		return nil, fault.New(fault.Usage, "the expression is empty")
	}
	queries, err := duckdb.Parse(c.ctx, prefix+c.text)
	if syntax, ok := errors.AsType[*duckdb.SyntaxError](err); ok {
		return nil, c.syntaxMistake(syntax)
	}
	if err != nil {
		return nil, err
	}
	bare, err := bareQuery()
	if err != nil {
		return nil, err
	}
	items := queries[0].Nodes("select_list")
	queries[0]["select_list"] = bare["select_list"]
	if len(queries) > 1 || len(items) != 1 || !reflect.DeepEqual(queries[0], bare) {
		return nil, mistake(c.text, -1, notOneExpression)
	}
	if alias := items[0].Text("alias"); alias != "" {
		message := fmt.Sprintf("%s follows a whole expression; is an operator missing?", alias)
		return nil, mistake(c.text, strings.LastIndex(c.text, alias), message)
	}
	return items[0], nil
}

const notOneExpression = "give one expression, with no other clause or statement"

// bareQuery is a query with no clause.
var bareQuery = sync.OnceValues(func() (duckdb.Node, error) {
	queries, err := duckdb.Parse(context.Background(), prefix+"1")
	if err != nil {
		return nil, err
	}
	return queries[0], nil
})

// refused are the kinds of expression that look beyond the row and its relatives.
var refused = map[string]string{
	"SUBQUERY":             "an expression cannot hold a query; use `sql` for that",
	"WINDOW":               "an expression cannot hold a window; define an aggregate on an ancestor instead",
	"STAR":                 "* stands for no value here",
	"PARAMETER":            "write the value in place of the parameter",
	"POSITIONAL_REFERENCE": "name the column",
	"LAMBDA":               "an expression cannot hold a lambda",
}

// unrepeatable functions give another value each time, and an expression is evaluated once for equal inputs.
var unrepeatable = regexp.MustCompile(`^(random|setseed|(gen_random_)?uuid(v[47])?|nextval|currval)$`)

// resolve makes each column and aggregate in a tree a reference to one of the formula's inputs.
func (c *compiler) resolve(node duckdb.Node, f *formula) error {
	isAggregate, err := c.check(node)
	if err != nil {
		return err
	}
	if isAggregate {
		return c.resolveAggregate(node, f)
	}
	if node.Text("class") == "COLUMN_REF" {
		found, err := c.ownColumn(node)
		if err == nil {
			refer(node, f.addColumn(found))
		}
		return err
	}
	for _, operand := range node.Operands() {
		if err := c.resolve(operand, f); err != nil {
			return err
		}
	}
	return nil
}

// check fails for a node that no expression may hold.
func (c *compiler) check(node duckdb.Node) (isAggregate bool, _ error) {
	if why, isRefused := refused[node.Text("class")]; isRefused {
		return false, c.mistakeAt(node, why)
	}
	name := strings.ToLower(node.Text("function_name"))
	if unrepeatable.MatchString(name) {
		return false, c.mistakeAt(node, name+"() would differ at each reading; use `sample` for a random share")
	}
	if name == "" || node["is_operator"] == true {
		return false, nil
	}
	return c.isAggregate(name, len(node.List("children")))
}

// aggregates remembers the verdicts of isAggregate.
var aggregates sync.Map

// isAggregate asks DuckDB, which objects to one in a WHERE clause before it looks at the arguments' types.
func (c *compiler) isAggregate(name string, arguments int) (bool, error) {
	nulls := strings.Join(slices.Repeat([]string{"NULL"}, arguments), ", ")
	call := fmt.Sprintf("%s(%s)", duckdb.Name(name), nulls)
	if verdict, known := aggregates.Load(call); known {
		return verdict.(bool), nil
	}
	_, err := c.db.TypeOf(c.ctx, "SELECT 1 WHERE "+call+" IS NULL")
	if err != nil && fault.KindOf(err) != fault.Usage {
		return false, err
	}
	verdict := err != nil && strings.Contains(err.Error(), "cannot contain aggregates")
	aggregates.Store(call, verdict)
	return verdict, nil
}

// addColumn makes a column an input, once.
func (f *formula) addColumn(c layout.Column) *input {
	in := &input{column: c, boolean: c.Role == layout.Variable && c.Variable.Boolean}
	in.Name = c.Entity.Name + " " + string(c.Role)
	if !c.Generated() {
		in.Name = c.Variable.FullName() + " " + string(c.Role)
	}
	// Sums and products of 32-bit variables would overflow.
	in.Type = c.Type()
	if in.Type == column.Int32 {
		in.Type = column.Int64
	}
	if !slices.ContainsFunc(f.inputs, func(other *input) bool { return other.Name == in.Name }) {
		f.inputs = append(f.inputs, in)
	}
	return in
}

// refer turns a node into a reference to an input. It keeps its place in the text.
func refer(node duckdb.Node, in *input) {
	place := node["query_location"]
	clear(node)
	node["class"] = "COLUMN_REF"
	node["type"] = "COLUMN_REF"
	node["query_location"] = place
	node["column_names"] = []any{in.Name}
}

// bind writes a formula's SQL and finds its type. A condition that was defined earlier may serve as a number too.
func (c *compiler) bind(tree duckdb.Node, f *formula) (err error) {
	if f.sql, err = duckdb.Render(c.ctx, tree); err != nil {
		return err
	}
	f.typedInputs = true
	found, err := c.typeOf(f.sql, f)
	if err != nil {
		f.typedInputs = false
		found, err = c.typeOf(f.sql, f)
	}
	if fault.KindOf(err) == fault.Usage {
		return c.bindingMistake(tree, f, err)
	}
	if err != nil {
		return err
	}
	f.Boolean = found.ID() == arrow.BOOL
	decimal, isDecimal := found.(arrow.DecimalType)
	switch {
	case f.Boolean, arrow.IsInteger(found.ID()), isDecimal && decimal.GetScale() == 0:
		f.Type = column.Int64
	case arrow.IsFloating(found.ID()), isDecimal:
		f.Type = column.Float64
	case found.ID() == arrow.STRING, found.ID() == arrow.DICTIONARY:
		f.Type = column.Text
	default:
		return c.mistakeAt(tree, "this gives a "+found.Name()+", and must give a number, a text or a condition")
	}
	return nil
}

func (c *compiler) typeOf(sql string, f *formula) (arrow.DataType, error) {
	return c.db.TypeOf(c.ctx, "SELECT "+sql+f.from(), duckdb.FeedOf(f.feedColumns()))
}

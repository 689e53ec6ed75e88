package derive

import (
	"context"
	"math"
	"strconv"
	"strings"

	"rxdb/go/internal/analysis/expression"
	"rxdb/go/internal/analysis/scan"
	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/engine/selection"
	"rxdb/go/internal/model/column"
	"rxdb/go/internal/model/layout"
	"rxdb/go/internal/model/schema"
)

// Definition is a new variable: an expression or, if Groups is not nil, a recoding of Variable.
type Definition struct {
	// Name is ENTITY.NAME.
	Name       string            `json:"name"`
	Label      string            `json:"label"`
	Expression string            `json:"expression"`
	Categories []schema.Category `json:"categories"`
	Variable   string            `json:"variable"`
	Groups     []Group           `json:"groups"`
}

// Define returns a source that has one more variable. Nothing is read yet.
func Define(ctx context.Context, source scan.Source, d Definition) (scan.Source, error) {
	e, name, err := placeOf(source, d.Name)
	if err != nil {
		return nil, err
	}
	added := &schema.Variable{Name: name, Label: d.Label, HasStates: true}
	var r rule
	if d.Groups != nil {
		r, err = newRecoding(source, e, d, added)
	} else {
		r, err = newFormula(ctx, source, e, d, added)
	}
	if err != nil {
		return nil, err
	}
	return newView(source, e, added, r), nil
}

// placeOf parts a new variable's full name, which must be free.
func placeOf(source scan.Source, fullName string) (*schema.Entity, string, error) {
	dot := strings.LastIndex(fullName, ".")
	if dot < 0 {
		return nil, "", fault.New(fault.Usage, "name the new variable with its entity, as in ENTITY.%s", fullName)
	}
	e, err := source.Schema().Entity(fullName[:dot])
	if err != nil {
		return nil, "", err
	}
	name := strings.TrimSpace(fullName[dot+1:])
	if err := schema.CheckName(name, "variable"); err != nil {
		return nil, "", fault.New(fault.Usage, "%v", err)
	}
	taken, err := scan.Column(source, e, name)
	isOwn := err == nil && (taken.Generated() || taken.Entity == e)
	_, own := source.Schema().Variable(name, []*schema.Entity{e})
	if isOwn || fault.KindOf(own) != fault.Usage || strings.HasSuffix(name, layout.StateSuffix) {
		return nil, "", fault.New(fault.Usage, "the name %s is taken in %s; choose another", name, e.Name)
	}
	return e, name, nil
}

var kinds = map[column.Type]schema.Kind{
	column.Int64:   schema.Integer,
	column.Float64: schema.Real,
	column.Text:    schema.String,
}

// formula is the rule of a variable that is an expression.
type formula struct{ *expression.Expression }

func newFormula(
	ctx context.Context, source scan.Source, e *schema.Entity, d Definition, added *schema.Variable,
) (rule, error) {
	x, err := expression.Compile(ctx, source, e, d.Expression)
	if err != nil {
		return nil, err
	}
	added.Expression = d.Expression
	added.Type = x.Type
	added.Kind = kinds[x.Type]
	added.Boolean = x.Boolean
	for _, category := range d.Categories {
		if x.Type != column.Text {
			code, err := strconv.ParseFloat(category.Code, 64)
			if err != nil || (x.Type == column.Int64 && code != math.Trunc(code)) {
				const format = "in `categories`, %q is not a value that %s can have; give {code: label}"
				return nil, fault.New(fault.Usage, format, category.Code, added.Name)
			}
			category.Code = schema.FormatCode(code)
		}
		added.Categories = append(added.Categories, category)
	}
	return formula{x}, nil
}

func (f formula) begin(areas []selection.Area) computation { return formulaRun{f.Begin(areas)} }

type formulaRun struct{ *expression.Run }

func (r formulaRun) newEvaluator(ctx context.Context) evaluator { return r.NewEvaluator(ctx) }

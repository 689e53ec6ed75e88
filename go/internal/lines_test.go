package internal

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const (
	widestLine = 120
	tabWidth   = 4
)

func TestLinesFitTheScreen(t *testing.T) {
	for _, path := range goFiles(t, "..") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(string(text), "\n") {
			if width := utf8.RuneCountInString(line) + (tabWidth-1)*strings.Count(line, "\t"); width > widestLine {
				t.Errorf("%s:%d: the line has %d columns", path, i+1, width)
			}
		}
	}
}

func TestNoStepHidesInAHeader(t *testing.T) {
	positions := token.NewFileSet()
	for _, path := range goFiles(t, "..") {
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if fault := hiddenStep(node); fault != "" {
				t.Errorf("%s: %s", positions.Position(node.Pos()), fault)
			}
		}
	}
}

func hiddenStep(node ast.Node) string {
	switch statement := node.(type) {
	case *ast.IfStmt:
		if statement.Init != nil && !setsWhatIsTested(statement.Init, statement.Cond) {
			return "this header does something that its condition is not about"
		}
	case *ast.SwitchStmt:
		if statement.Init != nil && !declaresOne(statement.Init) {
			return "this header does more than name what is switched on"
		}
	case *ast.ForStmt:
		if len(statement.Body.List) == 0 && (statement.Init != nil || statement.Post != nil) {
			return "this loop does its work in its header"
		}
	}
	return ""
}

// setsWhatIsTested accepts one expression whose result the condition mentions, as in err := f(); err != nil.
func setsWhatIsTested(init ast.Stmt, condition ast.Expr) bool {
	assignment, ok := init.(*ast.AssignStmt)
	if !ok || len(assignment.Rhs) > 1 || assignment.Tok != token.DEFINE && assignment.Tok != token.ASSIGN {
		return false
	}
	for node := range ast.Preorder(condition) {
		name, isName := node.(*ast.Ident)
		isSet := func(target ast.Expr) bool { return types.ExprString(target) == name.Name }
		if isName && slices.ContainsFunc(assignment.Lhs, isSet) {
			return true
		}
	}
	return false
}

func declaresOne(init ast.Stmt) bool {
	assignment, ok := init.(*ast.AssignStmt)
	return ok && assignment.Tok == token.DEFINE && len(assignment.Rhs) == 1
}

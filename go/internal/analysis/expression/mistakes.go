package expression

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/store/duckdb"
)

// mistake shows the line of an expression that holds an offset, with a mark below it. The offset may be -1.
func mistake(text string, offset int, message string) error {
	if offset < 0 || offset > len(text) {
		return fault.New(fault.Usage, "%s:\n  %s", message, strings.TrimSpace(text))
	}
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	line, _, _ := strings.Cut(text[start:], "\n")
	indent := strings.Repeat(" ", utf8.RuneCountInString(text[start:offset]))
	return fault.New(fault.Usage, "%s\n  %s\n  %s^", message, strings.ReplaceAll(line, "\t", " "), indent)
}

// mistakeAt points at a node or, if the parser gave it no place, at its first operand.
func (c *compiler) mistakeAt(node duckdb.Node, message string) error {
	for node.Offset() < 0 && len(node.Operands()) > 0 {
		node = node.Operands()[0]
	}
	return mistake(c.text, node.Offset()-len(prefix), message)
}

func (c *compiler) syntaxMistake(syntax *duckdb.SyntaxError) error {
	if strings.HasPrefix(syntax.Message, "Only SELECT") {
		return mistake(c.text, -1, notOneExpression)
	}
	offset := len(c.text)
	if syntax.Position >= len(prefix) {
		characters := []rune(c.text)
		offset = len(string(characters[:min(len(characters), syntax.Position-len(prefix))]))
	}
	if strings.HasPrefix(c.text[offset:], "<") || strings.HasPrefix(c.text[offset:], ">") {
		syntax.Message += "; write a range as X BETWEEN 15 AND 49"
	}
	return mistake(c.text, offset, syntax.Message)
}

// bindingMistake points at the smallest part of a tree that DuckDB objects to.
func (c *compiler) bindingMistake(tree duckdb.Node, f *formula, objection error) error {
	for _, operand := range tree.Operands() {
		sql, err := duckdb.Render(c.ctx, operand)
		if err != nil {
			return err
		}
		if _, err := c.typeOf(sql, f); err != nil {
			return c.bindingMistake(operand, f, err)
		}
	}
	return c.mistakeAt(tree, gist(objection))
}

var (
	errorClass = regexp.MustCompile(`^[A-Za-z ]+ Error: `)
	// afterGist is where DuckDB goes on to list candidates, or to quote SQL that the user did not write.
	afterGist = regexp.MustCompile(`(?s)(\n\s*(LINE \d|Candidate|$)|\. You might need).*`)
)

// gist is DuckDB's complaint in one line.
func gist(objection error) string {
	message := errorClass.ReplaceAllString(afterGist.ReplaceAllString(objection.Error(), ""), "")
	switch {
	case strings.HasPrefix(message, "Could not convert string"):
		message += "; values are codes, and not labels"
	case strings.HasPrefix(message, "Cannot compare values of type VARCHAR"):
		message += "; put a text code in single quotes, or cast the column, as in CODE::INTEGER"
	case strings.Contains(message, "&(BOOLEAN"), strings.Contains(message, "|(BOOLEAN"):
		message += "; join conditions with AND or OR"
	}
	return strings.ReplaceAll(message, "\n", " ")
}

// blame names the expression in an error that DuckDB met while computing it.
func (x *Expression) blame(err error) error {
	if fault.KindOf(err) != fault.Usage {
		return err
	}
	return mistake(x.text, -1, gist(err))
}

package duckdb

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	json "github.com/goccy/go-json"
)

// Node is part of a query as DuckDB's own parser gives it.
type Node map[string]any

// Text is a field that holds text, or "".
func (n Node) Text(field string) string {
	text, _ := n[field].(string)
	return text
}

// Node is a field that holds a node, or nil.
func (n Node) Node(field string) Node {
	node, _ := n[field].(map[string]any)
	return node
}

// List is a field that holds a list.
func (n Node) List(field string) []any {
	list, _ := n[field].([]any)
	return list
}

// Nodes is a field that holds a list of nodes.
func (n Node) Nodes(field string) (nodes []Node) {
	for _, item := range n.List(field) {
		nodes = append(nodes, item.(map[string]any))
	}
	return nodes
}

// Texts is a field that holds a list of texts.
func (n Node) Texts(field string) (texts []string) {
	for _, item := range n.List(field) {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

// Offset is where the node lies in the query, in bytes, or -1.
func (n Node) Offset() int {
	offset, err := strconv.Atoi(fmt.Sprint(n["query_location"]))
	if err != nil {
		return -1
	}
	return offset
}

// Operands lists the expressions directly within one, in the order in which they are written.
func (n Node) Operands() (operands []Node) {
	var search func(value any)
	search = func(value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				search(item)
			}
		case map[string]any:
			if Node(value).Text("class") != "" {
				operands = append(operands, value)
			} else {
				operands = append(operands, Node(value).Operands()...)
			}
		}
	}
	for _, field := range slices.Sorted(maps.Keys(n)) {
		search(n[field])
	}
	slices.SortStableFunc(operands, func(a, b Node) int { return a.Offset() - b.Offset() })
	return operands
}

// SyntaxError is a query that does not parse.
type SyntaxError struct {
	Message string
	// Position counts characters, or is -1.
	Position int
}

func (e *SyntaxError) Error() string { return e.Message }

// Parse returns the statements of some SQL, which must all be queries.
func Parse(ctx context.Context, sql string) ([]Node, error) {
	if strings.ContainsRune(sql, 0) {
		return nil, &SyntaxError{Message: "it holds a NUL character", Position: -1}
	}
	encoded, err := calculateText(ctx, "json_serialize_sql("+Text(sql)+")")
	if err != nil {
		return nil, err
	}
	var parsed Node
	decoder := json.NewDecoder(strings.NewReader(encoded))
	decoder.UseNumber()
	if err := decoder.Decode(&parsed); err != nil {
		return nil, err
	}
	if parsed["error"] == true {
		position, err := strconv.Atoi(parsed.Text("position"))
		if err != nil {
			position = -1
		}
		return nil, &SyntaxError{Message: parsed.Text("error_message"), Position: position}
	}
	var queries []Node
	for _, statement := range parsed.Nodes("statements") {
		queries = append(queries, statement.Node("node"))
	}
	return queries, nil
}

// Render writes an expression as SQL.
func Render(ctx context.Context, expression Node) (string, error) {
	query := Node{
		"type":               "SELECT_NODE",
		"cte_map":            Node{"map": []any{}},
		"select_list":        []Node{expression},
		"from_table":         Node{"type": "EMPTY"},
		"aggregate_handling": "STANDARD_HANDLING",
	}
	encoded, err := json.Marshal(Node{"statements": []Node{{"node": query}}})
	if err != nil {
		return "", err
	}
	sql, err := calculateText(ctx, "json_deserialize_sql("+Text(string(encoded))+")")
	return strings.TrimPrefix(sql, "SELECT "), err
}

func calculateText(ctx context.Context, expression string) (string, error) {
	db, err := Calculator()
	if err != nil {
		return "", err
	}
	columns, err := db.Columns(ctx, "SELECT "+expression+"::VARCHAR")
	if err != nil {
		return "", err
	}
	return columns[0].Format(0), nil
}

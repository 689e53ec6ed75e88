package export

import (
	"fmt"
	"regexp"
	"strings"

	"rxdb/go/internal/analysis/result"
	"rxdb/go/internal/base/fold"
)

var illegalInName = regexp.MustCompile(`[^A-Za-z0-9_]`)

// legalNames renames only what the format forbids. A name that is legal keeps its place in any clash.
func (f format) legalNames(names []string) []string {
	legal, taken := make([]string, len(names)), map[string]bool{}
	claim := func(i int, name string) {
		if !taken[strings.ToLower(name)] {
			legal[i], taken[strings.ToLower(name)] = name, true
		}
	}
	for i, name := range names {
		if f.legalName(name, "") == name {
			claim(i, name)
		}
	}
	for i, name := range names {
		for n, suffix := 2, ""; legal[i] == ""; n++ {
			claim(i, f.legalName(name, suffix))
			suffix = fmt.Sprintf("_%d", n)
		}
	}
	return legal
}

func (f format) legalName(name, suffix string) string {
	name = illegalInName.ReplaceAllString(fold.Unaccented(name), "_")
	if name == "" || name[0] == '_' || name[0] <= '9' || f.reserved.MatchString(name) {
		name = "v" + name
	}
	return name[:min(len(name), f.nameBytes-len(suffix))] + suffix
}

// Mapping is a CSV file of the columns that a layout renames.
func Mapping(table *result.Table, columns []Column) string {
	out := []byte(ByteOrderMark + "column,name_in_file\n")
	for i, c := range columns {
		if name := table.Schema.Field(i).Name; name != c.Name {
			out = append(AppendText(append(AppendText(out, name), ','), c.Name), '\n')
		}
	}
	return string(out)
}

package sample

import (
	"math/bits"
	"slices"
	"strings"
)

const (
	stem       = "sample"
	dicName    = stem + ".dic"
	dicxName   = stem + ".dicx"
	dataPrefix = stem + "_"
	title      = "Censo sintético de rxdb"
)

type entity struct {
	name, label string
	codeStep    int // the gap between sibling areas' codes; 0 for an entity that is no area
	// An area's first variable is its code, and its second, if any, its name.
	variables []variable
}

// dataFile is in lower case, as RedEngine on Linux finds a .dicx's files under no other name.
func dataFile(name string) string { return strings.ToLower(dataPrefix + name) }

func (e entity) pointerFile() string          { return dataFile(e.name + ".ptr") }
func (e entity) columnFile(v variable) string { return dataFile(e.name + "_" + v.name + ".rbf") }

// areaVariables returns the names of the code and name variables, empty where there is none.
func (e entity) areaVariables() (code, name string) {
	if e.codeStep > 0 {
		code = e.variables[0].name
		if len(e.variables) > 1 {
			name = e.variables[1].name
		}
	}
	return code, name
}

type variable struct {
	name, alias, label string
	textWidth          int // 0 for a number
	min, max           uint32
	categories         []string // labels of the codes from min up
	askedOf            trait
	fact               fact
}

func text(name, label string, width int) variable {
	return variable{name: name, label: label, textWidth: width}
}

// coded makes a variable from category labels separated by "|", numbered from 1.
func coded(name, label, labels string) variable {
	categories := strings.Split(labels, "|")
	return variable{name: name, label: label, min: 1, max: uint32(len(categories)), categories: categories}
}

func quantity(name, label string, low, high uint32) variable {
	return variable{name: name, label: label, min: low, max: high}
}

func (v variable) of(universe trait) variable {
	v.askedOf = universe
	return v
}

func (v variable) from(f fact) variable {
	v.fact = f
	return v
}

func (v variable) known(alias string) variable {
	v.alias = alias
	return v
}

// The special codes follow Redatam's custom: 0 and max+1, or max+1 and max+2 where 0 is an answer.

func (v variable) notApplicable() uint32 {
	if v.min == 0 {
		return v.max + 1
	}
	return 0
}

func (v variable) missing() uint32 { return max(v.max, v.notApplicable()) + 1 }

func (v variable) width() int { return bits.Len32(v.missing()) }

// storage returns the logical type, the storage type and the declared size.
func (v variable) storage() (logical, stored string, size int) {
	if v.textWidth > 0 {
		return "STRING", "CHR", v.textWidth
	}
	return "INTEGER", "PCK", v.width()
}

// entities lists the chain from the root down.
func entities() []entity {
	return slices.Concat([]entity{root}, areaLevels[:], recordLevels[:])
}

func fileNames() map[string]bool {
	names := map[string]bool{dicName: true, dicxName: true}
	for _, e := range entities() {
		names[e.pointerFile()] = true
		for _, v := range e.variables {
			names[e.columnFile(v)] = true
		}
	}
	return names
}

package spc

import (
	"strings"
	"testing"

	"rxdb/go/internal/base/fault"
	"rxdb/go/internal/model/schema"
)

var (
	radio    = &schema.Entity{Name: "RADIO"}
	dwelling = &schema.Entity{Name: "VIVIENDA"}
	person   = &schema.Entity{Name: "PERSONA"}
	age      = &schema.Variable{Name: "EDAD", Entity: person}
)

func TestProgramDefinesEachTermOnceAndInheritsFromItsOwner(t *testing.T) {
	id := Number(person, radio)
	got, err := NewWriter(nil).Program(Selection{Entity: "RADIO", Code: "061471101"},
		Freq(id, Number(dwelling, radio).InheritedBy(person)), Freq(id, Stored(age)),
		Freq(Constant(person, 1), Cmpcode(person, radio, 16)), Average(age))
	want := `RUNDEF ZZX1
SELECTION RADIO == "061471101"
DEFINE PERSONA.ZZX2 AS NUMBER RADIO
DEFINE VIVIENDA.ZZX3 AS NUMBER RADIO
DEFINE PERSONA.ZZX4 AS VIVIENDA.ZZX3
DEFINE PERSONA.ZZX5 AS 1 TYPE INTEGER
DEFINE PERSONA.ZZX6 AS RADIO@cmpcode TYPE STRING SIZE 16
FREQ PERSONA.ZZX2 BY PERSONA.ZZX4
FREQ PERSONA.ZZX2 BY PERSONA.EDAD
FREQ PERSONA.ZZX5 BY PERSONA.ZZX6
TABLE ZZX7 AS AVERAGE OF PERSONA.EDAD
`
	if err != nil || got != want {
		t.Fatalf("got %v\n%s", err, got)
	}
}

func TestGeneratedNamesAvoidTheDatabases(t *testing.T) {
	got, _ := NewWriter([]string{"zzx1", "Z10X1"}).Program(Selection{}, Freq(Constant(person, 1)))
	if !strings.HasPrefix(got, "DEFINE PERSONA.Z11X1 ") {
		t.Fatal(got)
	}
}

func TestTextCannotChangeAProgram(t *testing.T) {
	for _, text := range []string{`1" FREQ PERSONA.EDAD "`, "1\nFREQ PERSONA.EDAD", `1\`, "1\x00", "1\u2028"} {
		hostile := &schema.Entity{Name: text}
		for name, program := range map[string]struct {
			Selection
			Term
		}{
			"code":     {Selection{Entity: "RADIO", Code: text}, Stored(age)},
			"level":    {Selection{Entity: text, Code: "1"}, Stored(age)},
			"entity":   {Selection{}, Constant(hostile, 1)},
			"scope":    {Selection{}, Number(person, hostile)},
			"variable": {Selection{}, Stored(&schema.Variable{Name: text, Entity: person})},
		} {
			_, err := NewWriter(nil).Program(program.Selection, Freq(program.Term))
			if fault.KindOf(err) != fault.SPCCompile {
				t.Errorf("%s %q: %v", name, text, err)
			}
		}
	}
}

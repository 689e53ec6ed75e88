package layout

import (
	"maps"
	"strings"
	"testing"

	"rxdb/go/internal/model/schema"
)

// census is a province with households and persons, who have the given variables.
func census(t *testing.T, variables ...*schema.Variable) *schema.Schema {
	person := &schema.Entity{Name: "PERSONA", Variables: variables}
	household := &schema.Entity{Name: "HOGAR", Children: []*schema.Entity{person}}
	province := &schema.Entity{Name: "PROV", Area: true, Children: []*schema.Entity{household}}
	s, err := schema.New("test", &schema.Entity{Name: "CENSO", Children: []*schema.Entity{province}})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func mustBeNamed(t *testing.T, columns []Column, want string) {
	t.Helper()
	var names []string
	for _, c := range columns {
		names = append(names, c.Name)
	}
	if got := strings.Join(names, " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

const personsKeys = "prov_cmpcode hogar_key hogar_seq persona_key persona_seq persona_pos"

func TestTablesHaveKeysThenVariablesThenStates(t *testing.T) {
	s := census(t, &schema.Variable{Name: "EDAD", HasStates: true}, &schema.Variable{Name: "SEXO"})
	tables := []struct {
		entity, columns string
		keyColumn       int
	}{
		{entity: "CENSO", columns: "", keyColumn: -1},
		{entity: "PROV", columns: "prov_cmpcode", keyColumn: 0},
		{entity: "HOGAR", columns: "prov_cmpcode hogar_key hogar_seq", keyColumn: 1},
		{entity: "PERSONA", columns: personsKeys + " EDAD SEXO EDAD__state", keyColumn: 3},
	}
	for _, want := range tables {
		e := s.Named(want.entity)
		l := NewLayout(e, e.Variables)
		mustBeNamed(t, l.Columns, want.columns)
		if got := l.KeyColumn(); got != want.keyColumn {
			t.Errorf("%s has its key at %d, want %d", e.Name, got, want.keyColumn)
		}
	}
}

func TestGeneratedNamesGiveWayToStoredOnesWhetherExtractedOrNot(t *testing.T) {
	age := &schema.Variable{Name: "EDAD", HasStates: true}
	person := census(t, age,
		&schema.Variable{Name: "HOGAR_KEY"},
		&schema.Variable{Name: "hogar_key_"},
		&schema.Variable{Name: "edad__STATE"},
	).Named("PERSONA")
	const keys = "prov_cmpcode hogar_key__ hogar_seq persona_key persona_seq persona_pos"

	all := NewLayout(person, person.Variables)
	mustBeNamed(t, all.Columns, keys+" EDAD HOGAR_KEY hogar_key_ edad__STATE EDAD__state_")
	if got := all.FindVariable(State, age); got != len(all.Columns)-1 {
		t.Errorf("the states are at %d", got)
	}
	mustBeNamed(t, NewLayout(person, []*schema.Variable{age}).Columns, keys+" EDAD EDAD__state_")
}

func TestAStateColumnThatOnlyReadingAddsGetsAFreeName(t *testing.T) {
	noAnswer := schema.Decision{Code: "99", State: "missing"}
	person := census(t,
		&schema.Variable{Name: "HIJOS", Decisions: []schema.Decision{noAnswer}},
		&schema.Variable{Name: "hijos__state", HasStates: true},
	).Named("PERSONA")
	l := NewLayout(person, person.Variables)
	mustBeNamed(t, l.AsRead(), personsKeys+" HIJOS hijos__state HIJOS__state_ hijos__state__state")
	mustBeNamed(t, l.Columns, personsKeys+" HIJOS hijos__state hijos__state__state")
}

func TestClaimKeepsTheCaseAndTakesTheLowerCase(t *testing.T) {
	taken := map[string]bool{"año": true}
	got := []string{Claim(taken, "AÑO"), Claim(taken, "Año"), Claim(taken, "Mes")}
	if strings.Join(got, " ") != "AÑO_ Año__ Mes" {
		t.Errorf("got %v", got)
	}
	if !maps.Equal(taken, map[string]bool{"año": true, "año_": true, "año__": true, "mes": true}) {
		t.Errorf("taken are %v", taken)
	}
}

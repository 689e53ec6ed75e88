package schema

import (
	"strings"
	"testing"
)

func TestAVariableOfNothingButNonResponseIsCategorical(t *testing.T) {
	v := &Variable{Kind: Integer, Ranges: []Range{{Min: 98, Max: 99}}}
	v.Categories = []Category{{Code: "98", Label: "No responde"}, {Code: "99", Label: "No sabe"}}
	if !v.Categorical() {
		t.Error("it is taken for a quantity, which would make every value null")
	}
}

func TestCategoricalTellsCategoriesFromQuantities(t *testing.T) {
	for _, c := range []struct {
		labels string
		top    float64
		want   bool
	}{
		{"", 99, false},
		{"0=Ninguno|98=No responde|99=No sabe", 99, false},
		{"0=0 Hijos|1=1 Hijo|99=Ignorado", 99, false},
		{"1=1 pieza|2=2 piezas|3=3 piezas|4=4 o más", 4, false},
		{"0=Menos de un año|110=110 y más", 110, false},
		{"0=Ninguno|77=No sabe|88=No responde", 99, false},
		{"0=No recibe ingresos|999998=Ingresos mayores a 999,997|999999=No especificado", 999999, false},
		{"1=Sí|9=Se ignora", 9, true},
		{"1=Sí|2=No|9=Ignorado", 9, true},
		{"0=No|1=Sí", 1, true},
		{"1=1. Hombre|2=2. Mujer", 2, true},
		{"1=0 a 4 años|2=5 a 9 años|3=10 a 14 años", 3, true},
		{"101=Cuenca|102=Girón", 9004, true},
	} {
		v := &Variable{Kind: Integer, Ranges: []Range{{Min: 0, Max: c.top}}}
		for item := range strings.FieldsFuncSeq(c.labels, func(r rune) bool { return r == '|' }) {
			code, label, _ := strings.Cut(item, "=")
			v.Categories = append(v.Categories, Category{Code: code, Label: label})
		}
		if got := v.Categorical(); got != c.want {
			t.Errorf("%q: got %v, want %v", c.labels, got, c.want)
		}
	}
}

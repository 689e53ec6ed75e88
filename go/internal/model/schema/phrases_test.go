package schema

import (
	"testing"

	"rxdb/go/internal/model/column"
)

func TestLabelsThatSayThereIsNoAnswer(t *testing.T) {
	for want, labels := range map[column.State][]string{
		column.Missing: {
			"No especificado", "EDAD NO ESPECIFICADA", "Sin Especificar", "No sabe", "No sabe / No responde",
			"Ns/Nr", "NS.NC.", "No sabe cuántos", "Se ignora", "fuera de rango/ignorado", "Omisión del tema",
			"Sin dato", "No declarado (a)", "Não informado", "Sem declaração", "Não sabe",
			"Don't know", "Not reported", "Ne sait pas", "Non précisé", "Inconnu",
		},
		column.NotApplicable: {"No se aplica", "não se aplica", "No corresponde", "Not applicable", "Sans objet"},
		column.Valid: {
			"Ninguno", "98 y más", "Sí", "No", "Kinder", "No sabe leer", "No sabe leer ni escribir", "Não sabe ler",
			"No recibe ingresos", "Otros familiares", "Sin instrucción", "Comisión", "Signore",
		},
	} {
		for _, label := range labels {
			if got := stateOfLabel(label); got != want {
				t.Errorf("%q: got %s, want %s", label, column.StateNames[got], column.StateNames[want])
			}
		}
	}
}

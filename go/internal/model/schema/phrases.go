package schema

import (
	"regexp"
	"strings"
	"sync"

	"rxdb/go/internal/base/fold"
	"rxdb/go/internal/model/column"
)

// noAnswerPhrases say that there is no answer, in Spanish, Portuguese, English and French, without accents.
var noAnswerPhrases = []string{
	// not specified
	`(no|nao|non|not) (especificad|specifie|precise)\w*`, `sin especifica\w+`, `sem especificacao`, `unspecified`,
	// not known
	`(no|nao) sabe`, `(no recuerda|nao lembra)`, `se desconoce`, `(desconocid|desconhecid)[oa]s?`,
	`(not known|unknown|do(es)? not know|do(es)?n t know)`, `(ne sait pas|inconnue?s?)`, `ns ?n[rc]`, `nsp`,
	// no reply
	`(no|nao) (responde|respondio|respondeu|contesta|contesto)`, `(sin respuesta|no respuesta|sem resposta)`,
	`(no|non) ?(reply|response|answer)`, `refused`, `(sans|non|pas de) reponse`,
	// not declared, not reported
	`(no|nao|non|not) (declar|inform|report|renseigne)\w*`, `(sin|sem) declara\w+`, `not stated`,
	// ignored, omitted
	`se ignora`, `ignorad[oa]s?`, `ignore[de]?`, `(omision|omissao|omission|omitted|omise?)`, `omitid[oa]s?`,
	// out of range
	`(fuera de(l)? rango|fora d[oae] (intervalo|faixa)|out of range|hors (limites?|plage))`,
	// no data
	`(sin|sem) (datos?|dados?|informacion|informacao)`, `no (data|information)`, `(sans|pas de) donnees?`,
	`missing`, `manquante?s?`, `(valor|dato)s? (perdido|faltante)s?`,
}

// notApplicablePhrases say that the question was not for this record.
var notApplicablePhrases = []string{
	`(no|nao) (se )?aplica(ble|vel)?`, `no corresponde`, `(not|non) applicable`, `sans objet`,
}

// afterPhrase are the words with which a phrase goes on to say what is lacking: "No sabe cuántos".
// After any other it is part of an answer: "No sabe leer".
const afterPhrase = `de|del|el|la|los|las|por|en|si|que|cuant\w+|cuando|do|da|o|a|os|as|se|quant\w+|` +
	`the|how|when|if|values?|du|des|le|les|combien|y|e|ni|ou|or|and|et|no|nao`

// phrasePattern compiles on first use, to keep that out of the library's start-up.
func phrasePattern(phrases []string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(` + strings.Join(phrases, "|") + `)( ?$| ?[/,;(]| (` + afterPhrase + `)\b)`)
	})
}

var (
	noAnswer      = phrasePattern(noAnswerPhrases)
	notApplicable = phrasePattern(notApplicablePhrases)
	punctuation   = regexp.MustCompile(`[^a-z0-9/,;(]+`)
	abbreviated   = regexp.MustCompile(`\bns ?/ ?(n[rc])\b`)
)

// stateOfLabel is the state that a label speaks of: Valid for an ordinary answer.
func stateOfLabel(label string) column.State {
	words := punctuation.ReplaceAllString(fold.Text(label), " ")
	words = abbreviated.ReplaceAllString(words, "ns $1")
	switch {
	case noAnswer().MatchString(words):
		return column.Missing
	case notApplicable().MatchString(words):
		return column.NotApplicable
	}
	return column.Valid
}

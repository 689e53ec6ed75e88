package words

// The headings of a codebook, on a page or a sheet.
var (
	Data       = Phrase{"Data", "Datos", "Dados"}
	Codebook   = Phrase{"Codebook", "Diccionario", "Dicionário"}
	Column     = Phrase{"Column", "Columna", "Coluna"}
	Variable   = Phrase{"Variable", "Variable", "Variável"}
	Label      = Phrase{"Label", "Etiqueta", "Rótulo"}
	Type       = Phrase{"Type", "Tipo", "Tipo"}
	Range      = Phrase{"Range", "Rango", "Intervalo"}
	Code       = Phrase{"Code", "Código", "Código"}
	Category   = Phrase{"Category", "Categoría", "Categoria"}
	Categories = Phrase{"Categories", "Categorías", "Categorias"}
	ReadAs     = Phrase{"Read as", "Se lee como", "Lido como"}
)

// CodebookColumns heads a codebook in CSV. The names are plain ASCII, as programs read them.
var CodebookColumns = Phrase{
	"entity,variable,alias,label,type,range,documentation,weight,missing,not_applicable,code,category,decision",
	"entidad,variable,alias,etiqueta,tipo,rango,documentacion,ponderador,sin_dato,no_aplica,codigo,categoria,decision",
	"entidade,variavel,alias,rotulo,tipo,intervalo,documentacao,peso,sem_informacao,nao_se_aplica,codigo,categoria," +
		"decisao",
}

// The other words of a codebook.
var (
	Title  = Phrase{"%s: codebook", "%s: diccionario", "%s: dicionário"}
	Search = Phrase{
		"Search variables and categories",
		"Buscar variables y categorías",
		"Buscar variáveis e categorias",
	}
	NoMatch     = Phrase{"No variable matches.", "Ninguna variable coincide.", "Nenhuma variável encontrada."}
	Root        = Phrase{"root", "raíz", "raiz"}
	AreaIn      = Phrase{"area within %s", "área dentro de %s", "área dentro de %s"}
	RecordIn    = Phrase{"record within %s", "registro dentro de %s", "registro dentro de %s"}
	Weight      = Phrase{"weight", "ponderador", "peso"}
	FromTo      = Phrase{"%s to %s", "%s a %s", "%s a %s"}
	FromToUnder = Phrase{"%s to under %s", "%s a menos de %s", "%s a menos de %s"}
	OtherValues = Phrase{"Other values", "Otros valores", "Outros valores"}
	Frequencies = Phrase{"Frequencies, unweighted", "Frecuencias, sin ponderar", "Frequências, sem ponderação"}
)

// Reasons translates why a code is read otherwise than declared, by the name of the rule. The model has the English.
var Reasons = map[string]Phrase{
	"ordinary_answer": {
		Spanish:    "declarado sin dato, pero está en el rango y su etiqueta es una respuesta",
		Portuguese: "declarado sem informação, mas está no intervalo e seu rótulo é uma resposta",
	},
	"no_answer": {
		Spanish:    "código de una cantidad cuya etiqueta indica que no hay respuesta",
		Portuguese: "código de uma quantidade cujo rótulo indica que não há resposta",
	},
	"keep_codes": {Spanish: "conservado a pedido", Portuguese: "mantido a pedido"},
	"missing":    {Spanish: "sin dato a pedido", Portuguese: "sem informação a pedido"},
}

// IsReadAs takes a code, a state and a reason.
var IsReadAs = Phrase{"%s is read as %s: %s", "%s se lee como %s: %s", "%s é lido como %s: %s"}

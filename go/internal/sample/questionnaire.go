package sample

import (
	"fmt"
	"strings"
)

const (
	nameWidth = 24
	ageGroups = 21
	yesOrNo   = "Sí|No"
	education = "Sin instrucción|Primario incompleto|Primario completo|Secundario incompleto|Secundario completo|" +
		"Terciario incompleto|Terciario completo|Universitario incompleto|Universitario completo|Posgrado"
)

var root = entity{name: "CENSO", label: title}

var areaLevels = [...]entity{
	{name: "PROV", label: "Provincia", codeStep: 2, variables: []variable{
		text("IDPROV", "Código de provincia", 2),
		text("NOMPROV", "Nombre de provincia", nameWidth),
	}},
	{name: "DPTO", label: "Departamento", codeStep: 7, variables: []variable{
		text("IDPTO", "Código de departamento", 3),
		text("NOMDPTO", "Nombre de departamento", nameWidth),
	}},
	{name: "FRAC", label: "Fracción censal", codeStep: 1, variables: []variable{
		text("IDFRAC", "Código de fracción", 2),
	}},
	{name: "RADIO", label: "Radio censal", codeStep: 1, variables: []variable{
		text("IDRADIO", "Código de radio", 2),
	}},
}

var recordLevels = [...]entity{
	dwellings:  {name: "VIVIENDA", label: "Vivienda", variables: dwellingQuestions},
	households: {name: "HOGAR", label: "Hogar", variables: householdQuestions},
	persons:    {name: "PERSONA", label: "Persona", variables: personQuestions},
}

var dwellingQuestions = []variable{
	coded("V01", "Tipo de vivienda",
		"Casa|Departamento|Rancho|Casilla|Pieza en inquilinato|Local no construido para habitación|Vivienda móvil").
		known("TIPOVIV"),
	coded("V02", "Condición de ocupación", "Con personas presentes|Desocupada").from(occupancy),
	quantity("TOTHOG", "Cantidad de hogares en la vivienda", 0, 9).from(householdCount),
	coded("URP", "Área urbana o rural", "Urbana|Rural agrupada|Rural dispersa"),
	coded("V03", "Antigüedad de la construcción", "De 11 a 49 años|Hasta 10 años|50 años o más").of(occupied),
	coded("V04", "Material de las paredes", "Ladrillo|Bloque|Adobe|Madera|Chapa|Otro").of(occupied),
	coded("V05", "Revestimiento exterior", yesOrNo).of(occupied),
	coded("V06", "Energía eléctrica", "De red|Generador propio|No tiene").of(occupied),
	coded("V07", "Calle pavimentada", yesOrNo),
	coded("V08", "Alumbrado público", yesOrNo),
	coded("V09", "Recolección de residuos", yesOrNo),
	quantity("V10", "Pisos del edificio", 1, 40),
	coded("INCALCONS", "Calidad constructiva", "Satisfactoria|Básica|Insuficiente").of(occupied),
}

var householdQuestions = []variable{
	coded("H10", "Material predominante de los pisos",
		"Cerámica o madera|Contrapiso de cemento|Tierra o ladrillo suelto|Otro"),
	coded("H11", "Material de la cubierta del techo", "Losa|Chapa de metal|Teja|Fibrocemento|Cartón|Caña o paja|Otro"),
	coded("H12", "Cielorraso", yesOrNo),
	coded("H13", "Tenencia de agua", "Por cañería dentro de la vivienda|Dentro del terreno|Fuera del terreno"),
	coded("H14", "Procedencia del agua",
		"Red pública|Perforación a motor|Perforación manual|Pozo|Cisterna|Lluvia o río"),
	coded("H15", "Ubicación del baño", "Dentro de la vivienda|Dentro del terreno|No tiene"),
	quantity("H16", "Cantidad de baños", 1, 5),
	coded("H17", "Descarga del inodoro", "Con botón o cadena|A balde|No tiene"),
	coded("H18", "Desagüe del baño", "Red pública|Cámara séptica|Pozo ciego|Excavación"),
	coded("H19", "Combustible para cocinar", "Gas de red|Gas en garrafa|Electricidad|Gas a granel|Leña o carbón|Otro"),
	quantity("H20", "Cantidad de ambientes", 1, 20),
	quantity("H21", "Cantidad de dormitorios", 1, 12),
	coded("H22", "Régimen de tenencia", "Propia|Alquilada|Cedida por trabajo|Prestada").from(tenure),
	coded("H23", "Documentación de la vivienda", "Escritura|Boleto de compraventa|Otra|No tiene").of(owner),
	coded("H24A", "Internet en la vivienda", yesOrNo),
	coded("H24B", "Celular con internet", yesOrNo),
	coded("H24C", "Computadora o tableta", yesOrNo),
	coded("H25", "Heladera", yesOrNo),
	coded("H26", "Lavarropas", yesOrNo),
	coded("H27", "Calefacción", "Gas|Eléctrica|Leña|No tiene"),
	quantity("H28", "Cantidad de automóviles", 0, 6),
	coded("H29", "Crédito hipotecario", "No|Sí").of(owner),
	quantity("TOTPERS", "Cantidad de personas en el hogar", 1, 30).from(personCount),
	coded("TIPHOGAR", "Tipo de hogar",
		"Nuclear con hijos|Unipersonal|Nuclear sin hijos|Monoparental|Extendido|Compuesto|No familiar"),
	coded("INMAT", "Calidad de los materiales", "Calidad 1|Calidad 2|Calidad 3|Calidad 4"),
	coded("INCALSERV", "Calidad de los servicios básicos", "Satisfactoria|Básica|Insuficiente"),
	coded("NBI", "Necesidades básicas insatisfechas", "No|Sí"),
	coded("IPMH", "Privación material", "Sin privación|De recursos corrientes|Patrimonial|Convergente"),
	coded("EDUHOG", "Clima educativo del hogar", "Medio|Bajo|Alto|Muy bajo|Muy alto"),
	quantity("H30", "Años de residencia en la vivienda", 0, 99),
}

var personQuestions = []variable{
	coded("P01", "Relación con la persona de referencia",
		"Persona de referencia|Cónyuge o pareja|Hijo o hija|Padre o madre|Otro familiar|No familiar").
		from(relationship),
	coded("P02", "Sexo registrado al nacer", "Mujer|Varón").from(sex).known("SEXO"),
	quantity("EDAD", "Edad en años cumplidos", 0, 110).from(age),
	coded("EDADQUI", "Edad en grupos quinquenales", ageGroupLabels()).from(ageGroup),
	coded("P05", "Sabe leer y escribir", yesOrNo).of(schoolAge),
	coded("P06", "Asistencia a un establecimiento de educación", "Asistió|Asiste|Nunca asistió").of(schoolAge),
	coded("P07", "Nivel de educación que cursa o cursó",
		"Secundario|Primario|Universitario|Terciario|Inicial|Posgrado").of(schoolAge),
	quantity("P08", "Último grado o año aprobado", 0, 8).of(schoolAge),
	coded("P09", "Completó ese nivel", yesOrNo).of(schoolAge),
	coded("P10", "Gestión del establecimiento", "Estatal|Privada").of(schoolAge),
	coded("MNI", "Máximo nivel de educación alcanzado", education).of(adult),
	quantity("AESC", "Años de escolaridad", 0, 22).of(adult),
	coded("P12", "Lugar de nacimiento", "En el país|En otro país").from(birthplace),
	coded("P13", "Provincia de nacimiento", numbered("Provincia", 24)),
	coded("P14", "País de nacimiento", numbered("País", 190)).of(migrant),
	quantity("P15", "Año de llegada al país", 1920, 2022).of(migrant),
	coded("P16", "Residencia hace cinco años",
		"Esta localidad|Otra localidad de la provincia|Otra provincia|Otro país").of(schoolAge),
	coded("P19", "Cobertura de salud", "Obra social o prepaga|Solo sistema público|Plan estatal"),
	coded("P20", "Cobra jubilación o pensión", "No|Sí"),
	coded("P21A", "Dificultad para ver", "No|Sí"),
	coded("P21B", "Dificultad para oír", "No|Sí"),
	coded("P21C", "Dificultad para caminar", "No|Sí"),
	coded("P21D", "Dificultad para recordar", "No|Sí"),
	coded("P21E", "Dificultad para comunicarse", "No|Sí"),
	coded("P22", "Usa computadora", yesOrNo).of(schoolAge),
	coded("P23", "Usa internet", yesOrNo).of(schoolAge),
	coded("P24", "Situación conyugal", "Soltería|Matrimonio|Unión|Separación|Viudez").of(adult),
	coded("CONDACT", "Condición de actividad", "Con ocupación|Sin ocupación").from(activity).of(adult),
	coded("P26", "Buscó trabajo", "No|Sí").of(adult),
	coded("P27", "Realiza tareas de cuidado", yesOrNo).of(adult),
	coded("P30", "Categoría ocupacional",
		"Empleo en relación de dependencia|Cuenta propia|Servicio doméstico|Empleador|Trabajo familiar").of(working),
	coded("P31", "Descuento jubilatorio", yesOrNo).of(working),
	coded("P32", "Aporta por su cuenta", "No|Sí").of(working),
	coded("P33", "Rama de actividad", numbered("Rama", 21)).of(working),
	quantity("P34", "Código de ocupación", 1, 999).of(working),
	quantity("P35", "Horas de trabajo por semana", 1, 98).of(working),
	coded("P36", "Medio de transporte al trabajo",
		"Colectivo|Automóvil|A pie|Bicicleta|Tren|No se traslada").of(working),
	quantity("HNV", "Hijas e hijos nacidos vivos", 0, 20).of(adult | woman),
	quantity("HSOB", "Hijas e hijos sobrevivientes", 0, 20).of(adult | woman),
	coded("HNVUA", "Hijas o hijos nacidos vivos en el último año", "No|Sí").of(adult | woman),
}

func ageGroupLabels() string {
	var labels []string
	for group := range ageGroups - 1 {
		labels = append(labels, fmt.Sprintf("%d a %d", 5*group, 5*group+4))
	}
	return strings.Join(append(labels, "100 y más"), "|")
}

func numbered(prefix string, n int) string {
	labels := make([]string, n)
	for i := range labels {
		labels[i] = fmt.Sprintf("%s %d", prefix, i+1)
	}
	return strings.Join(labels, "|")
}

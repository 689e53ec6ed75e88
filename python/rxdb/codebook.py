"""The codebook: a database's entities and variables, with their labels and codes."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import Any, Generic, NamedTuple, TypeVar

from rxdb import _native
from rxdb._arguments import PathLike, absolute
from rxdb._display import counted, escape, html_table, printable, text_table
from rxdb._files import format_of
from rxdb._progress import ProgressOption, reporting

T = TypeVar("T")


class Listing(list[T], Generic[T]):
    """A list that shows as a table of its items' attributes."""

    def __init__(self, items: Iterable[T], attributes: tuple[str, ...]) -> None:
        super().__init__(items)
        self._attributes = attributes

    def _rows(self) -> list[list[object]]:
        return [[getattr(item, attribute) for attribute in self._attributes] for item in self]

    def __repr__(self) -> str:
        return text_table(self._attributes, self._rows()) if self else "[]"

    def _repr_html_(self) -> str:
        return html_table(self._attributes, self._rows())


class Category(NamedTuple):
    """A code, of the variable's own type, and its label."""

    code: int | float | str
    label: str


class Decision(NamedTuple):
    """A code that is read otherwise than the dictionary declares: with which state, by which rule, and why."""

    code: int | float | str
    label: str
    state: str
    rule: str
    reason: str

    def __str__(self) -> str:
        label = f' "{self.label}"' if self.label else ""
        return f"{self.code}{label} is read as {self.state}: {self.reason}"


def _number(value: float | str) -> int | float:
    number = float(value)
    return int(number) if number.is_integer() else number


class Variable:
    """One stored column.

    Attributes:
        type: INTEGER, REAL or STRING.
        ranges: the declared (low, high) intervals, which the data may exceed.
        missing, not_applicable: the declared special codes, or None where none is declared or revealed.
        decisions: the codes that are read otherwise than declared.
        expression: what it was defined as, or None if it is stored.
    """

    def __init__(self, entity: str, fields: dict[str, Any]) -> None:
        self._fields = fields
        self.entity = entity
        self.name: str = fields["name"]
        self.full_name = f"{entity}.{self.name}"
        self.alias: str = fields["alias"]
        self.label: str = fields["label"]
        self.type: str = fields["type"]
        self.decimals: int = fields["decimals"]
        self.documentation: str = fields.get("documentation", "")
        self.expression: str | None = fields.get("expression")
        self.ranges = [(_number(span["min"]), _number(span["max"])) for span in fields["ranges"] or ()]
        self.missing: float | None = fields["missing"]
        self.not_applicable: float | None = fields["not_applicable"]
        self.decisions = [self._decision(decision) for decision in fields.get("decisions", ())]

    def _decision(self, fields: dict[str, Any]) -> Decision:
        return Decision(**fields)._replace(code=self._typed(fields["code"]))

    def _typed(self, code: str) -> int | float | str:
        return code if self.type == "STRING" else _number(code)

    @property
    def categories(self) -> list[Category]:
        return [Category(self._typed(item["code"]), item["label"]) for item in self._fields["categories"] or ()]

    def to_dict(self) -> dict[str, Any]:
        return {"entity": self.entity, **self._fields}

    def _facts(self) -> str:
        facts = {
            "defined as": self.expression,
            "alias": self.alias or None,
            "range": ", ".join(f"{low} to {high}" for low, high in self.ranges) or None,
            "missing": self.missing,
            "not applicable": self.not_applicable,
        }
        known = [f"{name} {value}" for name, value in facts.items() if value is not None]
        lines = ["; ".join([self.type, *known]), self.documentation, *map(str, self.decisions)]
        return "\n".join(filter(None, lines))

    def __repr__(self) -> str:
        text = printable(f"{self.full_name}: {self.label}\n{self._facts()}")
        return f"{text}\n\n{text_table(Category._fields, self.categories)}" if self.categories else text

    def _repr_html_(self) -> str:
        facts = escape(self._facts()).replace("\n", "<br>")
        text = f"<p><b>{escape(self.full_name)}</b> {escape(self.label)}<br>{facts}</p>"
        return text + (html_table(Category._fields, self.categories) if self.categories else "")


def _listing(variables: Iterable[Variable]) -> Listing[Variable]:
    return Listing(variables, ("full_name", "type", "label"))


class Entity:
    """One table of the database.

    Attributes:
        area: whether it has full codes, by which it can be selected.
        rows: its number of rows, or None where that is not known.
        weight: the name of its weight variable, or None.
    """

    def __init__(self, fields: dict[str, Any]) -> None:
        self.name: str = fields["name"]
        self.full_name = self.name
        self.alias: str = fields["alias"]
        self.label: str = fields["label"]
        self.parent: str | None = fields["parent"]
        self.children: list[str] = fields["children"]
        self.selectable: bool = fields["selectable"]
        self.area: bool = fields["area"]
        self.rows: int | None = 1 if self.parent is None else fields["rows"]
        self.weight: str | None = fields["weight_variable"] or None
        self.variables = _listing(Variable(self.name, variable) for variable in fields["variables"])

    def _kind(self) -> str:
        if self.parent is None:
            kind = "root"
        elif self.area:
            kind = "area"
        else:
            kind = "record"
        return f"{kind}, weighted by {self.weight}" if self.weight else kind

    def __repr__(self) -> str:
        return printable(f"<Entity {self.name} ({self._kind()}): {counted(len(self.variables), 'variable')}>")

    def _repr_html_(self) -> str:
        return f"<p><b>{escape(self.name)}</b> {escape(self.label)}</p>{self.variables._repr_html_()}"


class Records(NamedTuple):
    """Where a schema's frequencies come from. It is not the source itself, which holds the schema."""

    source: _native.Handle
    skip_unavailable: bool
    note_category: type[Warning]


class Schema:
    """The tree of entities. Names are matched without regard to case, aliases included.

    Attributes:
        entities: parents first, starting at the root.
        warnings: what `inspect` found worth knowing.
    """

    def __init__(self, description: dict[str, Any], records: Records) -> None:
        self._records = records
        self._handle: _native.Handle = description["handle"]
        self._fields: dict[str, Any] = description["schema"]
        self.name: str = self._fields["name"]
        self.entities = [Entity(fields) for fields in self._fields["entities"]]
        self.warnings: list[str] = self._fields.get("warnings", [])
        self._brief_warnings: list[str] = self._fields.pop("brief_warnings", [])

    @property
    def variables(self) -> Listing[Variable]:
        return _listing(variable for entity in self.entities for variable in entity.variables)

    def entity(self, name: str) -> Entity:
        index: int = _native.call("schema.entity", schema=self._handle, name=name)
        return self.entities[index]

    def variable(self, name: str) -> Variable:
        """Find ENTITY.NAME, or a NAME that only one entity has."""
        places = _native.call("schema.variable", schema=self._handle, name=name)
        return self._at(places)[0]

    def search(self, words: str) -> Listing[Variable]:
        """Find the variables whose names, labels or categories hold all the words, ignoring case and accents."""
        places = _native.call("schema.search", schema=self._handle, name=words)
        return _listing(self._at(places))

    def _at(self, places: list[list[int]]) -> list[Variable]:
        return [self.entities[entity].variables[variable] for entity, variable in places]

    def export(
        self,
        path: PathLike,
        format: str | None = None,
        *,
        language: str = "en",
        frequencies: bool = False,
        overwrite: bool = False,
        progress: ProgressOption = None,
    ) -> str:
        """Write the codebook as CSV or as one self-contained HTML page, and return its path.

        Args:
            language: of the headings and of rxdb's other words: "en", "es" or "pt".
            frequencies: read the records, and show each variable's unweighted counts on the page as bars.
            overwrite: replace a file that exists.
        """
        path = absolute(path)
        format = format_of(path, format, ("csv", "html"))
        request = {"path": path, "format": format, "language": language, "overwrite": bool(overwrite)}
        if not frequencies:
            _native.call("schema.export", schema=self._handle, **request)
            return path
        source, skip_unavailable, note_category = self._records
        with reporting(progress) as report:
            notes = _native.call(
                "frequencies.export", report, source=source, skip_unavailable=skip_unavailable, **request
            )
        for note in notes or ():
            warnings.warn(note, note_category, stacklevel=2)
        return path

    def to_dict(self) -> dict[str, Any]:
        """What `rxdb inspect --json` prints."""
        return self._fields

    def _tree(self) -> tuple[tuple[str, ...], list[list[object]]]:
        by_name = {entity.name: entity for entity in self.entities}
        rows: list[list[object]] = []

        def add(entity: Entity, branch: str, below: str) -> None:
            count = "?" if entity.rows is None else _Grouped(entity.rows)
            rows.append([branch + entity.name, count, len(entity.variables), entity._kind(), entity.label])
            for child in entity.children:
                if child == entity.children[-1]:
                    add(by_name[child], below + "└ ", below + "  ")
                else:
                    add(by_name[child], below + "├ ", below + "│ ")

        add(self.entities[0], "", "")
        return ("entity", "rows", "variables", "kind", "label"), rows

    def _decisions(self) -> tuple[tuple[str, ...], list[list[object]]]:
        rows: list[list[object]] = [
            [variable.full_name, str(decision.code), decision.label, decision.state, decision.reason]
            for variable in self.variables
            for decision in variable.decisions
        ]
        return ("variable", "code", "label", "read as", "why"), rows

    def __repr__(self) -> str:
        return f"{printable(self.name)}\n{text_table(*self._tree())}"

    def _repr_html_(self) -> str:
        folds = [(f"Variables of {e.name}", e.variables._repr_html_()) for e in self.entities if e.variables]
        header, decisions = self._decisions()
        if decisions:
            folds.append((f"{counted(len(decisions), 'code')} not read as declared", html_table(header, decisions)))
        if self._brief_warnings:
            items = "".join(f"<li>{escape(warning)}</li>" for warning in self._brief_warnings)
            folds.append((counted(len(self._brief_warnings), "warning"), f"<ul>{items}</ul>"))
        details = (f"<details><summary>{escape(title)}</summary>{body}</details>" for title, body in folds)
        return html_table(*self._tree(), self.name) + "".join(details)


class _Grouped(int):
    """A count that shows with thousands separators."""

    def __str__(self) -> str:
        return f"{int(self):,}"

"""What a database and a dataset can both do."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, TypeVar

from rxdb import _groups, _native
from rxdb._arguments import Code, Names, PathLike, Selection, absolute, areas, names, positive, some_names
from rxdb.codebook import Category, Listing, Records, Schema
from rxdb.errors import SubsetWarning
from rxdb.table import Table

S = TypeVar("S", bound="Source")


class Area(NamedTuple):
    """An area, which can be given as a selection. `within` names the areas that hold it."""

    entity: str
    code: str
    name: str
    within: str


class Source:
    """A source of records."""

    _handle: _native.Handle
    _schema: Schema | None = None
    _definitions: tuple[dict[str, Any], ...] = ()
    _skip_unavailable = False
    # A dataset's tables note that it is a subset, and a database's what was skipped.
    _note_category: type[Warning] = SubsetWarning

    @property
    def schema(self) -> Schema:
        """The codebook."""
        changed = _native.call("schema", source=self._handle, known=self._schema and self._schema._handle)
        if changed or self._schema is None:
            self._schema = self._schema_of(changed)
        return self._schema

    def _schema_of(self, description: dict[str, Any]) -> Schema:
        return Schema(description, Records(self._handle, self._skip_unavailable, self._note_category))

    def define(
        self: S,
        name: str,
        expression: str,
        label: str | None = None,
        categories: Mapping[Code, str] | list[Category] | None = None,
    ) -> S:
        """A new source with one more variable. This one is unchanged, and `extract` writes only what is stored.

        Args:
            name: with its entity, such as "HOGAR.children".
            expression: in DuckDB's SQL, of the entity's and its ancestors' columns. An aggregate runs over the
                descendants that it names: "count(*) FILTER (PERSONA.EDAD < 15)".
            label: says what the variable is.
            categories: labels by code, or another variable's `categories`.
        """
        labelling = {"label": label, "categories": _groups.categories(categories)}
        return self._with({"name": name, "expression": expression, **labelling})

    def recode(self: S, name: str, variable: str, groups: Mapping[Any, _groups.Group], label: str | None = None) -> S:
        """A new source with a variable that groups another's values. Missing and not applicable carry over.

        Args:
            name: with its entity, such as "PERSONA.age".
            variable: of that entity or an ancestor.
            groups: by label, each an inclusive range (a tuple, with None for an open end), a list or one code.
                They are numbered from 1. They may not overlap, and every value that is read must be in one.
            label: says what the variable is.
        """
        variable = getattr(variable, "full_name", variable)
        return self._with({"name": name, "variable": variable, "groups": _groups.groups(groups), "label": label})

    def _with(self: S, definition: dict[str, Any]) -> S:
        derived = object.__new__(type(self))
        vars(derived).update(vars(self))
        derived._add(definition)
        return derived

    def _add(self, definition: dict[str, Any]) -> None:
        self._handle = _native.call("define", source=self._handle, definition=definition)["handle"]
        self._definitions += (definition,)

    def __setstate__(self, definitions: tuple[dict[str, Any], ...]) -> None:
        for definition in definitions:
            self._add(definition)

    def read(
        self,
        entity: str,
        columns: Names | None = None,
        selection: Selection | None = None,
        labels: bool = False,
        *,
        states: bool = False,
        codes: bool = False,
        where: str | None = None,
        sample: float | None = None,
        sample_by: str | None = None,
        seed: int = 0,
    ) -> Table:
        """The rows of one entity, as a lazy table. Missing and not-applicable values are null.

        Args:
            columns: of the entity or any ancestor ("EDAD", "HOGAR.H10"); by default its keys, its variables
                and the weight that it inherits.
            selection: the areas to read, such as {"PROV": "02"}; by default all.
            labels: give categories as ordered, labelled categoricals. Quantities stay numbers.
            states: add a `<VAR>__state` column that says why a value is null.
            codes: give the stored codes in place of nulls.
            where: a condition in DuckDB's SQL, on the codes of the entity's and its ancestors' columns.
            sample: the share of records to keep, such as 0.1. Weights are left as they are.
            sample_by: the entity or ancestor whose whole records are drawn; by default the entity.
            seed: another one draws another sample.
        """
        request = {"entity": entity, "columns": some_names(columns, "columns"), "selection": areas(selection)}
        kept = {"where": where, "sample": sample, "sample_by": sample_by, "seed": seed}
        return self._table("read", labels=labels, states=states, codes=codes, **request, **kept)

    def tabulate(
        self,
        entity: str,
        by: Names | None = None,
        selection: Selection | None = None,
        *,
        where: str | None = None,
        mean: Names | None = None,
        sum: Names | None = None,
        percent: Names | None = None,
        zeros: bool = False,
        weight: str | Literal[False] | None = None,
        labels: bool = False,
        suppress: int | None = None,
    ) -> Table:
        """Count an entity's rows, with one row per combination that occurs and no margins.

        Args:
            by: variables and areas of the entity or its ancestors ("P02", "HOGAR.H10", "PROV").
            selection: the areas to count; by default all.
            where: a condition, as for `read`.
            mean, sum: numeric variables, for the columns `mean_<name>`, `sum_<name>` and `valid_<name>`.
            percent: those of `by` over which the column `percent` adds up to 100, leaving out their nulls.
            zeros: give a row to areas and categories that have no records.
            weight: a variable for `weighted_count`, means, sums and percentages; by default the one that the
                dictionary declares. False turns that off.
            labels: give categories as their labels, and not as codes with a `<VAR>__label` column.
            suppress: hide the cells of fewer records than this. The table's `hidden` counts them.
        """
        request = {"entity": entity, "by": names(by, "by"), "selection": areas(selection), "where": where}
        measures = {"mean": names(mean, "mean"), "sum": names(sum, "sum"), "percent": names(percent, "percent")}
        weighting = {"weight": None if weight is False else weight, "unweighted": weight is False}
        return self._table(
            "tabulate", labels=labels, suppress=suppress, zeros=zeros, **request, **measures, **weighting
        )

    def sql(self, query: str, *, files: PathLike | Iterable[PathLike] = (), memory_limit: int | None = None) -> Table:
        """Run one query with the embedded DuckDB, in which each entity is a view.

        Args:
            query: a query that only reads. It can reach nothing but the views and `files`.
            files: other files, such as CSV or Parquet, that the query may read by their paths.
            memory_limit: the bytes beyond which DuckDB spills to a temporary folder.
        """
        if isinstance(files, str) or not isinstance(files, Iterable):
            files = [files]
        paths = [absolute(path) for path in files]
        limit = positive(memory_limit=memory_limit)
        return self._table("sql", query=query, files=paths, **limit)

    def _table(self, operation: str, **request: Any) -> Table:
        described = _native.call(operation, source=self._handle, skip_unavailable=self._skip_unavailable, **request)
        table = Table(described)
        for note in described["notes"] or ():
            warnings.warn(note, self._note_category, stacklevel=3)
        return table

    def areas(self, name: str | None = None, entity: str | None = None) -> Listing[Area]:
        """Find areas by name, ignoring case and accents, or list those of one entity."""
        found = _native.call("areas", source=self._handle, name=name, entity=entity)
        return Listing((Area(**area) for area in found), Area._fields)

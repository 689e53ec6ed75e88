"""What a database and a dataset can both do."""

from __future__ import annotations

import warnings
from typing import Any, NamedTuple

from rxdb import _native
from rxdb._arguments import Names, Selection, areas, names, some_names
from rxdb.codebook import Listing, Schema
from rxdb.errors import SubsetWarning
from rxdb.table import Table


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
    _skip_unavailable = False
    # A dataset's tables note that it is a subset, and a database's what was skipped.
    _note_category: type[Warning] = SubsetWarning

    @property
    def schema(self) -> Schema:
        """The codebook."""
        changed = _native.call("schema", source=self._handle, known=self._schema and self._schema._handle)
        if changed or self._schema is None:
            self._schema = Schema(changed)
        return self._schema

    def read(
        self,
        entity: str,
        columns: Names | None = None,
        selection: Selection | None = None,
        labels: bool = False,
        *,
        states: bool = False,
        codes: bool = False,
    ) -> Table:
        """The rows of one entity, as a lazy table. Missing and not-applicable values are null.

        Args:
            columns: of the entity or any ancestor ("EDAD", "HOGAR.H10"); by default its keys, its variables
                and the weight that it inherits.
            selection: the areas to read, such as {"PROV": "02"}; by default all.
            labels: give categories as ordered, labelled categoricals. Quantities stay numbers.
            states: add a `<VAR>__state` column that says why a value is null.
            codes: give the stored codes in place of nulls.
        """
        request = {"entity": entity, "columns": some_names(columns, "columns"), "selection": areas(selection)}
        return self._table("read", labels=labels, states=states, codes=codes, **request)

    def tabulate(
        self,
        entity: str,
        by: Names | None = None,
        selection: Selection | None = None,
        *,
        weight: str | None = None,
        labels: bool = False,
        suppress: int | None = None,
    ) -> Table:
        """Count an entity's rows, with one row per combination that occurs and no margins.

        Args:
            by: variables and areas of the entity or its ancestors ("P02", "HOGAR.H10", "PROV").
            selection: the areas to count; by default all.
            weight: a variable to sum beside the count; by default the one that the dictionary declares.
            labels: give categories as their labels, and not as codes with a `<VAR>__label` column.
            suppress: leave out the cells of fewer records than this.
        """
        request = {"entity": entity, "by": names(by, "by"), "selection": areas(selection), "weight": weight}
        return self._table("tabulate", labels=labels, suppress=suppress, **request)

    def _table(self, operation: str, **request: Any) -> Table:
        table = Table(_native.call(operation, source=self._handle, skip_unavailable=self._skip_unavailable, **request))
        for note in table.notes:
            warnings.warn(note, self._note_category, stacklevel=3)
        return table

    def areas(self, name: str | None = None, entity: str | None = None) -> Listing[Area]:
        """Find areas by name, ignoring case and accents, or list those of one entity."""
        found = _native.call("areas", source=self._handle, name=name, entity=entity)
        return Listing((Area(**area) for area in found), Area._fields)

"""Compares what a reader finds in a file with what `read` and the codebook say of the records."""

import re
from collections import Counter

from export import readers

LABEL_BYTES = {"sav": 255, "xpt": 256}
VALUE_LABEL_BYTES = {"sav": 120, "dta": 32000}
STATES = {"missing": ("a", "Missing"), "not_applicable": ("b", "Not applicable")}


def cut(text, size):
    return text.encode()[:size].decode(errors="ignore")


def check(reader, written, source, entity, rows=None, **options):
    """`written` is an export of `source.read(entity, **options)`, or of its first rows."""
    plain, coded = (source.read(entity, **options, **more) for more in ({"states": True}, {"codes": True}))
    plain, coded = (table.head(rows or len(table)).to_arrow().to_pydict() for table in (plain, coded))
    variables = {variable.name: variable for variable in source.schema.entity(entity).variables}
    found = reader(written.path)
    format = written.path[-3:]
    assert written.rows == len(next(iter(coded.values())))
    for name, codes in coded.items():
        column = found[written.renamed.get(name, name)]
        is_text = any(isinstance(value, str) for value in column.values)
        if reader is readers.with_foreign and format == "sav" and is_text and max(map(_size, codes)) >= 8:
            continue  # it reads the labels and missing codes of short text only
        if name not in variables:
            assert column.values == codes, name
            assert column.label, name
            continue
        case = Case(format, written, variables[name], plain[name], plain.get(f"{name}__state"), codes)
        case.check_label(column)
        if case.is_text:
            case.check_texts(column, found.get(written.renamed.get(f"{name}__label", f"{name}__label")))
        else:
            case.check_numbers(column, reader)


def _size(value):
    return len(str(value).encode())


class Case:
    """One variable, with the value, state and stored code of each row."""

    def __init__(self, format, written, variable, values, states, codes):
        self.format, self.written, self.variable, self.name = format, written, variable, variable.name
        self.values, self.states, self.codes = values, states or ["valid"] * len(values), codes
        self.is_huge = any(isinstance(value, int) and abs(value) >= 2**53 for value in values)
        self.is_text = variable.type == "STRING" or self.is_huge
        self.labels = dict(variable.categories)
        declared = variable.missing, variable.not_applicable
        self.no_answers = [d.code for d in variable.decisions if d.state != "valid" and d.code not in declared]

    def is_noted(self, what):
        notes = [note.rpartition(": ") for note in self.written.notes]
        return any(what in text and self.name in names.split(", ") for text, _, names in notes)

    def check_label(self, column):
        label = self.variable.label or (self.name if self.name in self.written.renamed else "")
        held = label[:80] if self.format == "dta" else cut(label, LABEL_BYTES[self.format])
        assert column.label.rstrip() == held.rstrip(), self.name
        assert self.is_noted("variable labels are cut") == (held != label), self.name

    def check_numbers(self, column, reader):
        if reader is readers.with_pspp:  # which prints 16 digits
            assert _rounded(column.values) == _rounded(self.values), self.name
        else:
            assert column.values == self.values, self.name
        self.check_specials(column)
        if self.format == "xpt":
            assert not set(self.values) & set(self.labels) or self.is_noted("no value labels"), self.name
        elif not self.variable.decimals and not self.is_noted("some labels are left out"):
            self.check_value_labels(column, self.labels)

    def check_texts(self, column, twin):
        assert [text or "" for text in column.values] == ["" if v is None else str(v) for v in self.values], self.name
        if self.is_huge:
            assert self.is_noted("written as text"), self.name
        elif self.format == "sav" and not self.is_noted("left empty"):
            self.check_specials(column)
            self.check_value_labels(column, self.text_labels())
        elif self.format == "dta" and self.labels:
            self.check_specials(twin)
            self.check_value_labels(twin, {text: text for text in self.values if text} | self.text_labels())

    def text_labels(self):
        """The text 05 takes the label of 5."""
        padded = {text: self.labels.get(text.lstrip("0") or "0") for text in self.codes if text and text.isdigit()}
        return {text: label for text, label in padded.items() if label} | self.labels

    def letter(self, state, code):
        if state == "valid":
            return None
        return chr(ord("c") + self.no_answers.index(code)) if code in self.no_answers else STATES[state][0]

    def check_specials(self, column):
        if column.specials is None:
            return
        letters = list(map(self.letter, self.states, self.codes))
        if self.format != "sav":
            assert column.specials == letters, self.name
            return
        pairs = set(zip(letters, column.specials, strict=True))
        assert len(pairs) == len(set(letters)) == len(set(column.specials)), self.name
        if not self.variable.decimals and not self.is_noted("new ones"):
            for letter, code, special in zip(letters, self.codes, column.specials, strict=True):
                assert special == (code if letter else None), self.name

    def check_value_labels(self, column, labels):
        size = VALUE_LABEL_BYTES[self.format]
        for state, code, found in zip(self.states, self.codes, column.value_labels, strict=True):
            label = labels.get(code)
            if not label and state != "valid":
                label = str(code) if code in self.no_answers else STATES[state][1]
            if not label or (found is None and label == str(code)):  # PSPP's CSV cannot tell the second from none
                assert found is None, self.name
                continue
            suffix = re.search(r" \([^()]+\)$|$", found)[0]
            told_apart = cut(label, size - _size(suffix)) + suffix
            assert found.rstrip() in (cut(label, size).rstrip(), told_apart), self.name
        owners = Counter(found for _, found in set(zip(self.codes, column.value_labels, strict=True)) if found)
        assert self.is_text or max(owners.values(), default=1) == 1, self.name


def _rounded(numbers):
    return [number and float(f"{number:.12g}") for number in numbers]

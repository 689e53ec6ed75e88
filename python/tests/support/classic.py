"""A writer of classic Redatam databases of any shape.

root = Entity("CENSUS", children=[
    area("PROV", [2], ["02", "06"], children=[
        Entity("PERSON", [3, 1], [Variable("AGE", [4, 40, 99, 7], size=7, missing=99)]),
    ]),
])
path = write(folder, root)
"""

import struct
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np


@dataclass
class Variable:
    """`values` are as stored: unscaled, with their special codes."""

    name: str
    values: list
    storage: str = "PCK"
    size: int | None = None  # bits or bytes; by default the least that fits
    type: str | None = None  # by default STRING for text, REAL for DBL or with decimals, else INTEGER
    label: str = ""
    alias: str = ""
    decimals: int = 0
    range: tuple | None = None
    missing: int | None = None
    not_applicable: int | None = None
    categories: dict = field(default_factory=dict)

    def __post_init__(self):
        is_text = len(self.values) > 0 and isinstance(self.values[0], str)
        if is_text:
            self.storage = "CHR"
        if self.type is None:
            self.type = "STRING" if is_text else "REAL" if self.storage == "DBL" or self.decimals else "INTEGER"
        if self.size is None:
            self.size = self._least_size()

    def _least_size(self):
        if self.storage == "CHR":
            return max([1, *(len(str(value)) for value in self.values)])
        if self.storage in ("BIN", "PCK"):
            return max(1, int(np.max(self.values, initial=0)).bit_length())
        return {"INT": 16, "LNG": 32, "DBL": 64}[self.storage]

    def stored(self, encoding):
        if self.storage == "CHR":
            texts = (v if isinstance(v, str) else str(v).zfill(self.size) for v in self.values)
            return b"".join(text.encode(encoding).ljust(self.size) for text in texts)
        if self.storage == "DBL":
            return np.asarray(self.values, "<f8").tobytes()
        values = np.asarray(self.values, np.int64)
        if self.storage in ("INT", "LNG"):
            return values.astype("<u2" if self.storage == "INT" else "<u4").tobytes()
        bits = np.unpackbits(values.astype(">u4").view(np.uint8)).reshape(-1, 32)[:, 32 - self.size :].ravel()
        # Real files are padded with whatever was in memory, so pad with ones.
        words = np.packbits(np.concatenate([bits, np.ones(-len(bits) % 32, np.uint8)])).view(">u4")
        return words.astype(">u4" if self.storage == "BIN" else "<u4").tobytes()

    def states(self):
        special = {} if self.missing == self.not_applicable == 0 else {self.missing: "missing"}
        if special:
            special[self.not_applicable] = "not_applicable"
        return [special.get(value, "valid") for value in self.values]

    def expected(self):
        """The values that a reader should give."""
        scaled = self.type == "REAL" and self.storage != "DBL"
        values = [value / 10**self.decimals if scaled else value for value in self.values]
        return [value if state == "valid" else None for value, state in zip(values, self.states(), strict=True)]


@dataclass
class Entity:
    """`counts` has the number of rows under each row of the parent. An entity with a `code` is selectable."""

    name: str
    counts: list = field(default_factory=list)
    variables: list = field(default_factory=list)
    children: list = field(default_factory=list)
    code: str = ""
    area_name: str = ""
    weight: str = ""
    label: str = ""

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    def parent_rows(self):
        return [parent for parent, count in enumerate(self.counts) for _ in range(count)]


def area(name, counts, codes, names=None, variables=(), children=()):
    own = [Variable(f"ID{name}", codes)] + ([Variable(f"NOM{name}", names)] if names else [])
    return Entity(name, counts, [*own, *variables], list(children), own[0].name, own[1].name if names else "")


def write(folder, root, stem="test", encoding="cp1252"):
    """Write the data with twin dictionaries, and return the path of the .dicx."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    files = {}
    for entity in root.walk():
        files[id(entity)] = name = f"{stem}{len(files):04}.ptr"
        pointers = b"" if entity is root else np.cumsum([0, *entity.counts]).astype("<u4").tobytes()
        (folder / name).write_bytes(pointers)
        for variable in entity.variables:
            files[id(variable)] = name = f"{stem}{len(files):04}.rbf"
            (folder / name).write_bytes(variable.stored(encoding))

    header = b"\2\5\0\0" + b"\xaa" * 1021 + bytes(8) + _strings(encoding, stem) + b"20240101" * 2 + bytes(4)
    (folder / f"{stem}.dic").write_bytes(header + _binary_entity(root, "", files, encoding) + bytes(2))
    general = _tag("general", _leaves(typeType="DICX", name=stem))
    xml = _tag("redDictionary_XML", general + _xml_entity("root", root, files))
    path = folder / f"{stem}.dicx"
    path.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{xml}', encoding="utf-8")
    return path


def _tag(name, content):
    return f"<{name}>{content}</{name}>\n"


def _leaves(**values):
    return "".join(_tag(name, escape(str(value))) for name, value in values.items() if value not in (None, ""))


def _xml_entity(tag, e, files):
    own = _leaves(name=e.name, label=e.label, selectable="true" if e.code else None, refCode=e.code)
    own += _leaves(refLabel=e.area_name, weightVar=e.weight, filename=f".\\{files[id(e)]}")
    variables = "".join(_xml_variable(v, files) for v in e.variables)
    return _tag(tag, own + variables + "".join(_xml_entity("entity", child, files) for child in e.children))


def _xml_variable(v, files):
    xml = _leaves(name=v.name, alias=v.alias, label=v.label, varType=v.type, fieldSize=v.size, decimals=v.decimals)
    if v.range:
        xml += _tag("range", _leaves(rangeItemType=4, rangeMin=v.range[0], rangeMax=v.range[1]))
    xml += _leaves(notappl=v.not_applicable, missing=v.missing, filename=f".\\{files[id(v)]}")
    labels = (_tag("valueLabelElement", _leaves(value=code, label=label)) for code, label in v.categories.items())
    xml += _tag("valueLabels", "".join(labels))
    return _tag("variable", xml + _tag("varDicChoice", _leaves(datasetType=v.storage, datasetSize=v.size)))


def _strings(encoding, *texts):
    out = b""
    for data in (text.encode(encoding, "replace") for text in texts):
        out += (struct.pack("<H", len(data)) if len(data) < 0xFFFF else struct.pack("<HI", 0xFFFF, len(data))) + data
    return out


def _binary_entity(e, parent, files, encoding):
    out = _strings(encoding, e.name, parent, e.label, f".\\{files[id(e)]}") + bytes(2)
    out += (
        _strings(encoding, e.code, e.area_name, "") + bytes(5) + struct.pack("<3H", len(e.variables), 0, bool(e.code))
    )
    out += b"\xaa" * 16 + _strings(encoding, e.weight, "") + bytes(4)
    out += b"".join(_binary_variable(v, files, encoding) for v in e.variables)
    for child in e.children:
        out += _strings(encoding, child.name) + _binary_entity(child, e.name, files, encoding)
    return out + bytes(2)


def _binary_variable(v, files, encoding):
    declaration = f"DATASET {v.storage} '.\\{files[id(v)]}'" + ("" if v.storage == "DBL" else f" SIZE {v.size}")
    span = "{} TO {}".format(*v.range) if v.range else ""
    labels = "".join(f"{code} {label}\t" for code, label in v.categories.items())
    given = {"MISSING": v.missing, "NOTAPPLICABLE": v.not_applicable, "DECIMALS": v.decimals, "ALIAS": v.alias or None}
    attributes = "".join(f" {keyword} {value}" for keyword, value in given.items() if value is not None)
    texts = v.name, declaration, "", span, v.type, labels, v.label, attributes
    return _strings(encoding, *texts) + bytes(6) + b"\xaa" * 16

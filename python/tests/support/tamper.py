"""Ways to change a dataset behind rxdb's back."""

import hashlib
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


def hashes(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def cover_up(folder, before):
    """Replace each changed file's hash wherever it is recorded, until all agree again."""
    documents = [*folder.glob("*.json"), *folder.glob("_checkpoints/*"), folder / "_SUCCESS"]
    while (now := hashes(folder)) != before:
        for document in documents:
            text = document.read_bytes()
            for name in before:
                text = text.replace(before[name].encode(), now[name].encode())
            document.write_bytes(text)
        before = now


def flip_byte(path, at=0.3):
    data = bytearray(path.read_bytes())
    data[int(len(data) * at)] ^= 0x10
    path.write_bytes(data)


def edit_json(path, change):
    document = json.loads(path.read_bytes())
    change(document)
    path.write_text(json.dumps(document), encoding="utf-8")


def edit_rows(path, change, **options):
    """Rewrite a Parquet file with pyarrow. `change` edits its list of rows in place."""
    table = pq.ParquetFile(path).read()
    rows = table.to_pylist()
    change(rows)
    pq.write_table(pa.Table.from_pylist(rows, pa.schema(f.with_nullable(True) for f in table.schema)), path, **options)

"""A process ends cleanly whatever it still holds. Under Wine a crash at exit shows only in the trace, which is read."""

import subprocess
import sys

import pytest

START = """
import sys, pyarrow, rxdb
table = rxdb.open(sys.argv[1]).sql("SELECT persona_seq FROM PERSONA ORDER BY 1")
"""
ENDINGS = {
    "a query that was read": "print(table.to_pylist()[0]['persona_seq'])",
    "a stream that outlived its query": """
reader = pyarrow.RecordBatchReader.from_stream(table)
del table
print(reader.read_all()[0][0])
del reader
""",
    "a stream left open, and its batch": """
reader = pyarrow.RecordBatchReader.from_stream(table)
batch = reader.read_next_batch()
print(batch[0][0])
""",
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_python_exits_cleanly_after(census, ending):
    command = [sys.executable, "-c", START + ENDINGS[ending], census]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout, done.stderr) == (0, "1\n", "")

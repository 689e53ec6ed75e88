"""Drives the stand-in directly through its C API, with none of rxdb in between."""

import ctypes as c
import locale

_Diagnostic = c.CFUNCTYPE(None, c.c_int, c.c_int, c.c_char_p, c.c_char_p, c.c_int, c.c_int)
_Row = c.CFUNCTYPE(None, c.c_int, c.c_int, c.POINTER(c.c_int), c.POINTER(c.c_void_p), c.c_void_p)
_READERS = {
    1: lambda cell: c.c_int64.from_address(cell).value,
    2: lambda cell: c.c_double.from_address(cell).value,
    3: lambda cell: c.string_at(cell).decode(errors="backslashreplace"),
}


class RejectedError(Exception):
    pass


class ThrownError(RejectedError):
    """A run-time exception, and not a compile error."""


class Client:
    def __init__(self, library, database):
        self.api = c.CDLL(str(library))
        self.api.redc_dictionary_open.restype = self.api.redc_run_program.restype = c.c_void_p
        self.api.redc_init()
        path = str(database).encode(locale.getpreferredencoding())
        self.dictionary = c.c_void_p(self.api.redc_dictionary_open(path, None, None))
        if not self.dictionary:
            raise OSError(f"cannot open {database}")
        self.names = []  # of the last program's outputs

    def close(self):
        self.api.redc_dictionary_close(self.dictionary)

    def run(self, program, read=True):
        """Return the rows of each output."""
        errors = []

        def report(severity, code, text, message, line, column):
            errors.append((RejectedError if severity else ThrownError)(message.decode()))

        session = c.c_void_p(self.api.redc_run_program(self.dictionary, program.encode(), _Diagnostic(report), None))
        if errors:
            raise errors[0]
        indexes = range(self.api.redc_session_output_count(session))
        self.names = [self._name(session, i) for i in indexes]
        outputs = [self._rows(session, i) for i in indexes if read]
        self.api.redc_session_close(session)
        return outputs

    def _name(self, session, index):
        name = c.c_char_p()
        unused = [c.byref(c.c_int()) for _ in range(4)]
        self.api.redc_session_output_data(session, index, *unused, c.byref(name))
        return name.value.decode()

    def _rows(self, session, index):
        rows = []

        def add(row, n, types, cells, user):
            rows.append(tuple(cells[i] and _READERS[types[i]](cells[i]) for i in range(n)))

        self.api.redc_session_output_iterate(session, index, _Row(add), None)
        return rows

"""Drives the stand-in directly through its C API, with none of rxdb in between."""

import ctypes as c

_Diagnostic = c.CFUNCTYPE(None, c.c_int, c.c_int, c.c_char_p, c.c_char_p, c.c_int, c.c_int)
_Row = c.CFUNCTYPE(None, c.c_int, c.c_int, c.POINTER(c.c_int), c.POINTER(c.c_void_p), c.c_void_p)
_READERS = {
    1: lambda cell: c.c_int64.from_address(cell).value,
    2: lambda cell: c.c_double.from_address(cell).value,
    3: lambda cell: c.string_at(cell).decode(),
}


class RejectedError(Exception):
    pass


class Client:
    def __init__(self, library, database):
        self.api = c.CDLL(str(library))
        self.api.redc_dictionary_open.restype = self.api.redc_run_program.restype = c.c_void_p
        self.api.redc_init()
        self.dictionary = c.c_void_p(self.api.redc_dictionary_open(str(database).encode(), None, None))

    def run(self, program, read=True):
        """Return the rows of each output."""
        messages = []
        report = _Diagnostic(lambda severity, code, text, message, line, column: messages.append(message.decode()))
        session = c.c_void_p(self.api.redc_run_program(self.dictionary, program.encode(), report, None))
        if messages:
            raise RejectedError(messages[0])
        outputs = [self._rows(session, i) for i in range(self.api.redc_session_output_count(session)) if read]
        self.api.redc_session_close(session)
        return outputs

    def _rows(self, session, index):
        rows = []

        def add(row, n, types, cells, user):
            rows.append(tuple(cells[i] and _READERS[types[i]](cells[i]) for i in range(n)))

        self.api.redc_session_output_iterate(session, index, _Row(add), None)
        return rows

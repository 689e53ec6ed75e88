#include <windows.h>

#include "binding.h"

const char *red_open_library(const char *path, void **library) {
  static wchar_t wide[32768];
  static char message[512] = "the loader gave no reason";
  MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, ARRAYSIZE(wide));
  // A dialog box would look like a hang. The altered search path finds DLLs beside the engine.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  *library = LoadLibraryExW(wide, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
  if (*library) return NULL;
  FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL, GetLastError(), 0, message,
                 sizeof message, NULL);
  return message;
}

void *red_symbol(void *library, const char *name) { return (void *)GetProcAddress(library, name); }

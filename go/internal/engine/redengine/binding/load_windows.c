#include <windows.h>

#include "binding.h"

// describe gives Windows' words for an error in UTF-8. They may have numbered gaps, the first for the file's name.
static const char *describe(DWORD error) {
  static char message[2048] = "the loader gave no reason";
  wchar_t wide[512];
  const wchar_t *gaps[] = {L"it", L"", L"", L"", L"", L"", L"", L"", L""};
  DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_ARGUMENT_ARRAY;
  if (FormatMessageW(flags, NULL, error, 0, wide, ARRAYSIZE(wide), (va_list *)gaps)) {
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, message, sizeof message, NULL, NULL);
  }
  return message;
}

const char *red_open_library(const char *path, void **library) {
  static wchar_t wide[32768];
  MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, ARRAYSIZE(wide));
  // A dialog box would look like a hang. The altered search path finds DLLs beside the engine.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  *library = LoadLibraryExW(wide, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
  return *library ? NULL : describe(GetLastError());
}

void *red_symbol(void *library, const char *name) { return (void *)GetProcAddress(library, name); }

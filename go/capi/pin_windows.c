// Go's threads cannot be stopped, and would crash if the library were unloaded under them, as cffi does at exit.
// On Linux, Go itself marks the library as one that stays.
#include <windows.h>

__attribute__((constructor)) static void pin_library(void) {
  static const wchar_t inside;
  HMODULE self;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, &inside, &self);
}

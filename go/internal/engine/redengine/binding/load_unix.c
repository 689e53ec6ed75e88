//go:build unix

#include <dlfcn.h>

#include "binding.h"

const char *red_open_library(const char *path, void **library) {
  *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  return *library ? NULL : dlerror();
}

void *red_symbol(void *library, const char *name) { return dlsym(library, name); }

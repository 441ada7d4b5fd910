#include "threads/runtime/cxx.h"

#include <dlfcn.h>
#include <string.h>

void *hnd_cxx_function(const char *name) {
    void *library = dlopen("libstdc++.so.6", RTLD_NOW | RTLD_NOLOAD);
    return library ? dlsym(library, name) : NULL;
}

void *hnd_cxx_exceptions(void) {
    void *symbol = hnd_cxx_function("__cxa_get_globals");
    void *(*get_globals)(void) = NULL;
    memcpy(&get_globals, &symbol, sizeof get_globals);
    return get_globals ? get_globals() : NULL;
}

#include "check/second_copy.h"

#include "host/declaration.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

typedef const hnd_impl *plugin_function(size_t index);

static bool is_forbidden;

void hnd_load_no_second_copy(void) {
    is_forbidden = true;
}

static plugin_function *plugin_of(void *module) {
    void *symbol = module ? dlsym(module, "hnd_plugin") : NULL;
    plugin_function *plugin = NULL;
    memcpy(&plugin, &symbol, sizeof plugin);
    return plugin;
}

/* The loader knows a file that it has loaded, so it is given another. That one stays open, which
   keeps its name from being used again. */
static void *load_again(const char *path) {
    int original = open(path, O_RDONLY | O_CLOEXEC), copy = memfd_create("plug-in", MFD_CLOEXEC);
    ssize_t sent = 0;
    do
        sent = sendfile(copy, original, NULL, 1 << 30);
    while (sent > 0);
    if (original >= 0)
        close(original);
    char name[64];
    snprintf(name, sizeof name, "/proc/self/fd/%d", copy);
    return sent == 0 ? dlopen(name, RTLD_NOW | RTLD_LOCAL) : NULL;
}

static bool find_copy(const hnd_impl *impl, hnd_impl *copy) {
    void *address = NULL;
    Dl_info info;
    memcpy(&address, &impl->open, sizeof address);
    if (is_forbidden || !dladdr(address, &info) ||
        !plugin_of(dlopen(info.dli_fname, RTLD_NOW | RTLD_NOLOAD)))
        return false;
    plugin_function *plugin = plugin_of(load_again(info.dli_fname));
    for (size_t i = 0; plugin && plugin(i); i++)
        if (!hnd_read_declaration(plugin(i), copy) && strcmp(copy->name, impl->name) == 0)
            return true;
    return false;
}

hnd_impl hnd_second_copy(const hnd_impl *impl) {
    /* A process checks one implementation, so only the latest copy is remembered. */
    static const char *name;
    static hnd_impl copy;
    static bool found;
    if (name != impl->name)
        found = find_copy(impl, &copy);
    name = impl->name;
    hnd_impl second = *impl;
    if (!found)
        return second;
#define TAKE_CALL(call) second.call = impl->call ? copy.call : NULL;
    TAKE_CALL(open)
    TAKE_CALL(close) TAKE_CALL(create) TAKE_CALL(destroy) TAKE_CALL(resolve)
        HND_OPTIONAL_CALLS(TAKE_CALL) return second;
}

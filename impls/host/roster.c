#include "host/roster.h"

#include "host/cli.h"

#include <handlebench/registry.h>

#include <dlfcn.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Stops an hnd_plugin that never returns NULL. */
enum { MAX_IMPLS_PER_MODULE = 1024 };

typedef struct {
    char label[HND_MAX_NAME + 1];
    char file[PATH_MAX];
    /* The name after FILE:, or NULL for all. */
    const char *pick;
    /* Set when a bare name was asked for: a built-in or a shipped module. */
    const char *shipped_name;
} request;

__attribute__((format(printf, 2, 3))) static bool refuse(hnd_roster *roster, const char *format,
                                                         ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(roster->error, sizeof roster->error, format, arguments);
    va_end(arguments);
    return false;
}

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Paths and names may both hold colons, so the file system says where FILE ends. */
static bool find_file(const char *text, request *wanted) {
    char path[PATH_MAX];
    for (size_t end = 1; end <= strlen(text) && end < sizeof path; end++) {
        if (text[end] != ':' && text[end] != '\0')
            continue;
        memcpy(path, text, end);
        path[end] = '\0';
        if (is_file(path) && realpath(path, wanted->file)) {
            wanted->pick = text[end] ? text + end + 1 : NULL;
            return true;
        }
    }
    return false;
}

static bool find_shipped_module(const char *name, request *wanted) {
    char folder[PATH_MAX] = {0};
    if (strchr(name, '/') || readlink("/proc/self/exe", folder, sizeof folder - 1) <= 0)
        return false;
    *strrchr(folder, '/') = '\0';
    int length = snprintf(wanted->file, sizeof wanted->file, "%s/modules/%s.so", folder, name);
    return length < (int)sizeof wanted->file && is_file(wanted->file);
}

static char *spec_of(const request *wanted, const hnd_impl *impl) {
    size_t room = strlen(wanted->label) + strlen(wanted->file) + strlen(impl->name) + 3;
    char *spec = hnd_calloc_or_die(room, 1);
    const char *equals = *wanted->label ? "=" : "";
    if (wanted->shipped_name)
        snprintf(spec, room, "%s%s%s", wanted->label, equals, impl->name);
    else
        snprintf(spec, room, "%s%s%s:%s", wanted->label, equals, wanted->file, impl->name);
    return spec;
}

static bool append(hnd_roster *roster, const request *wanted, const hnd_impl *impl, bool alone) {
    hnd_entry entry = {0};
    if (*wanted->label && !alone)
        snprintf(entry.name, sizeof entry.name, "%s-%s", wanted->label, impl->name);
    else
        snprintf(entry.name, sizeof entry.name, "%s", *wanted->label ? wanted->label : impl->name);

    bool own_name = wanted->shipped_name && strcmp(entry.name, wanted->shipped_name) == 0;
    if (hnd_find(entry.name) && !own_name)
        return refuse(roster,
                      "the name '%s' clashes with a built-in: rename it with LABEL=", entry.name);
    for (size_t i = 0; i < roster->count; i++)
        if (strcmp(roster->entries[i].name, entry.name) == 0)
            return refuse(
                roster,
                "the name '%s' clashes with an earlier one: rename it with LABEL=", entry.name);

    hnd_entry *entries = realloc(roster->entries, (roster->count + 1) * sizeof *entries);
    if (!entries)
        return refuse(roster, "out of memory");
    entry.impl = memcpy(hnd_calloc_or_die(1, sizeof *impl), impl, sizeof *impl);
    entry.file = *wanted->file ? strdup(wanted->file) : NULL;
    entry.spec = spec_of(wanted, impl);
    entries[roster->count++] = entry;
    roster->entries = entries;
    return true;
}

static bool read_declaration(hnd_roster *roster, const char *file, size_t index,
                             const hnd_impl *declared, hnd_impl *impl) {
    const char *fault = hnd_read_declaration(declared, impl);
    if (declared->abi > HND_ABI)
        return refuse(roster, "%s: its ABI %u is newer than this handlebench's ABI %u", file,
                      (unsigned)declared->abi, HND_ABI);
    if (!fault)
        return true;
    if (!hnd_name_fault(impl->name))
        return refuse(roster, "%s: '%s': %s", file, impl->name, fault);
    return refuse(roster, "%s: implementation %zu: %s", file, index, fault);
}

static bool add_module(hnd_roster *roster, const request *wanted) {
    void *module = dlopen(wanted->file, RTLD_NOW | RTLD_LOCAL);
    if (!module)
        return refuse(roster, "cannot load the plug-in: %s", dlerror());
    void *symbol = dlsym(module, "hnd_plugin");
    if (!symbol)
        return refuse(roster, "%s does not export hnd_plugin (in C++ it needs C linkage)",
                      wanted->file);
    const hnd_impl *(*plugin)(size_t) = NULL;
    memcpy(&plugin, &symbol, sizeof plugin);

    size_t total = 0;
    while (plugin(total))
        if (++total > MAX_IMPLS_PER_MODULE)
            return refuse(roster,
                          "%s: hnd_plugin must return NULL after at most %d implementations",
                          wanted->file, MAX_IMPLS_PER_MODULE);
    if (total == 0)
        return refuse(roster, "%s: hnd_plugin(0) is NULL, so it has no implementation",
                      wanted->file);

    size_t before = roster->count;
    for (size_t index = 0; index < total; index++) {
        hnd_impl impl;
        if (!read_declaration(roster, wanted->file, index, plugin(index), &impl))
            return false;
        bool picked = !wanted->pick || strcmp(wanted->pick, impl.name) == 0;
        if (picked && !append(roster, wanted, &impl, total == 1))
            return false;
    }
    return roster->count > before ||
           refuse(roster, "%s has no implementation named '%s'", wanted->file, wanted->pick);
}

bool hnd_roster_add(hnd_roster *roster, const char *spec) {
    request wanted = {0};
    const char *target = spec;
    const char *equals = strchr(spec, '=');
    if (equals && !find_file(spec, &wanted)) {
        size_t length = (size_t)(equals - spec);
        if (length <= HND_MAX_NAME)
            memcpy(wanted.label, spec, length);
        if (hnd_name_fault(wanted.label))
            return refuse(roster, "a label takes 1 to %d printable bytes", HND_MAX_NAME);
        target = equals + 1;
    }

    const hnd_impl *builtin = hnd_find(target);
    if (builtin && !roster->modules_only) {
        wanted.shipped_name = target;
        return append(roster, &wanted, builtin, true);
    }
    if (find_shipped_module(target, &wanted))
        wanted.shipped_name = target;
    else if (!find_file(target, &wanted))
        return refuse(roster, "'%s' is neither a known implementation nor a file", target);
    return add_module(roster, &wanted);
}

void hnd_roster_add_or_die(hnd_roster *roster, const char *spec) {
    if (!hnd_roster_add(roster, spec))
        hnd_die(HND_EXIT_BAD_INPUT, "%s", roster->error);
}

void hnd_roster_free(hnd_roster *roster) {
    for (size_t i = 0; i < roster->count; i++) {
        free((void *)roster->entries[i].impl);
        free(roster->entries[i].file);
        free(roster->entries[i].spec);
    }
    free(roster->entries);
    roster->entries = NULL;
    roster->count = 0;
}

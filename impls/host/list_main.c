/* hnd-list [--impl SPEC]...: declarations as JSON. With no arguments, those of the built-ins. */
#include "host/cli.h"
#include "host/roster.h"

#include <handlebench/registry.h>

#include <inttypes.h>
#include <string.h>

static void print_text(const char *key, const char *text) {
    printf("\"%s\": ", key);
    hnd_print_json_string(stdout, text ? text : "");
    printf(", ");
}

static void print_if(bool present, const char *name, const char **separator) {
    if (present) {
        printf("%s\"%s\"", *separator, name);
        *separator = ", ";
    }
}

static void print_entry(const hnd_entry *entry) {
    const hnd_impl *impl = entry->impl;
    printf("{");
    print_text("name", entry->name);
    print_text("declared_name", impl->name);
    print_text("summary", impl->summary);
    print_text("spec", entry->spec);
    print_text("file", entry->file);
    printf("\"handle_bytes\": %" PRIu32 ", \"stale_horizon\": %" PRIu64
           ", \"max_lifetimes\": %" PRIu64 ", \"spare_slots\": %" PRIu32 ", \"max_slots\": %" PRIu32
           ", \"only_capacity\": %" PRIu32 ", \"max_pools\": %" PRIu32 ", \"promises\": [",
           impl->handle_bytes, impl->stale_horizon, impl->max_lifetimes, impl->spare_slots,
           impl->max_slots, impl->only_capacity, impl->max_pools);
    const char *separator = "";
    for (uint32_t promise = 1; hnd_promise_name(promise); promise <<= 1)
        print_if(impl->promises & promise, hnd_promise_name(promise), &separator);
    printf("], \"calls\": [");
    separator = "";
    print_if(impl->count, "count", &separator);
    print_if(impl->list, "list", &separator);
    print_if(impl->clear, "clear", &separator);
    print_if(impl->create_many, "create_many", &separator);
    print_if(impl->destroy_many, "destroy_many", &separator);
    print_if(impl->resolve_many, "resolve_many", &separator);
    printf("]}");
}

int main(int argc, char **argv) {
    static hnd_roster roster = {.modules_only = true};
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--impl") != 0)
            hnd_die(HND_EXIT_BAD_INPUT, "usage: hnd-list [--impl SPEC]...");
        hnd_roster_add_or_die(&roster, hnd_option_text(argc, argv, &i));
    }
    for (size_t i = 0; argc == 1 && hnd_builtin(i); i++)
        hnd_roster_add_or_die(&roster, hnd_builtin(i)->name);

    /* Its own line, so that a plug-in which prints while it loads does not spoil it. */
    printf("\n[");
    for (size_t i = 0; i < roster.count; i++) {
        printf("%s", i ? ", " : "");
        print_entry(&roster.entries[i]);
    }
    printf("]\n");
    hnd_roster_free(&roster);
    return HND_EXIT_OK;
}

/* hnd-list: declarations as JSON. With no --impl, those of the built-ins. */
#include "host/answer.h"
#include "host/cli.h"
#include "host/options.h"

#include <handlebench/registry.h>

int main(int argc, char **argv) {
    static hnd_roster roster = {.modules_only = true};
    const hnd_option options[] = {{"impl", .roster = &roster}, {0}};
    hnd_parse_options(argc, argv, options, 0, "usage: hnd-list [--answer FILE] [--impl SPEC]...");
    if (roster.count == 0)
        for (size_t i = 0; hnd_builtin(i); i++)
            hnd_roster_add_or_die(&roster, hnd_builtin(i)->name);

    json_t *entries = json_array();
    for (size_t i = 0; i < roster.count; i++) {
        const hnd_entry *entry = &roster.entries[i];
        json_t *json = hnd_json_declaration(entry->name, entry->impl);
        json_object_set_new(json, "spec", hnd_json_text(entry->spec));
        json_object_set_new(json, "file", hnd_json_text(entry->file));
        json_array_append_new(entries, json);
    }
    hnd_write_answer(entries);
    hnd_roster_free(&roster);
    return HND_EXIT_OK;
}

/* The loader: turns --impl arguments into a list of validated implementations. */
#ifndef HND_HOST_ROSTER_H
#define HND_HOST_ROSTER_H

#include "host/declaration.h"

#include <stdbool.h>

typedef struct {
    /* The roster's own copy, in today's struct whatever the plug-in's ABI. */
    const hnd_impl *impl;
    char name[2 * HND_MAX_NAME + 2];
    /* The module that it came from, or NULL when it is linked into this program. */
    char *file;
    /* An argument that loads just this implementation again, under the same name. */
    char *spec;
} hnd_entry;

/* Start from zero. */
typedef struct {
    hnd_entry *entries;
    size_t count;
    /* Take built-ins from their modules, like any plug-in, instead of the linked-in copies. */
    bool modules_only;
    char error[1024];
} hnd_roster;

/* `spec` is [LABEL=]NAME or [LABEL=]FILE[:NAME]. A name that is not built in is looked for in the
   modules folder beside this program. A file adds all its implementations unless :NAME picks one;
   where it has several, a label becomes a prefix. False, with roster->error set, on failure. */
bool hnd_roster_add(hnd_roster *roster, const char *spec);

/* The same, exiting with HND_EXIT_BAD_INPUT on failure. */
void hnd_roster_add_or_die(hnd_roster *roster, const char *spec);

/* Modules stay loaded, so that sanitizers can still name their functions at exit. */
void hnd_roster_free(hnd_roster *roster);

#endif

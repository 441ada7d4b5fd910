#include "supervisor/subject.h"

#include "check/subjects.h"

hnd_impl hnd_load_calls(const char *spec, const hnd_impl *declared) {
    /* Static, so that it is no leak. A plug-in is never unloaded. */
    static hnd_roster roster;
    hnd_add_subject(&roster, spec);
    const hnd_impl *loaded = roster.entries[roster.count - 1].impl;
    hnd_impl impl = *loaded;
    impl.promises = declared->promises;
    impl.overlaps = declared->overlaps;
#define TAKE_NUMBER(field) impl.field = declared->field;
    HND_NUMBER_FIELDS(TAKE_NUMBER)
#define TAKE_CALL(call) impl.call = declared->call ? loaded->call : NULL;
    HND_OPTIONAL_CALLS(TAKE_CALL)
    return impl;
}

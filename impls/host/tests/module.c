/* A plug-in with two implementations, one of them with a colon in its name. */
#include <handlebench/registry.h>

const hnd_impl *hnd_plugin(size_t index) {
    static const char *const names[] = {"first", "engine::second"};
    static hnd_impl impls[2];
    if (index >= 2)
        return NULL;
    impls[index] = *hnd_find("generational");
    impls[index].name = names[index];
    return &impls[index];
}

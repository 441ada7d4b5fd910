/* Makes one built-in a plug-in, so that it is timed on the same footing as a user's. */
#include <handlebench/impl.h>

extern const hnd_impl HND_MODULE_IMPL;

const hnd_impl *hnd_plugin(size_t index) {
    return index == 0 ? &HND_MODULE_IMPL : NULL;
}

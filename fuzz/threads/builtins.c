/* Every built-in strategy in one module of the threads flavour. */
#include <handlebench/registry.h>

const hnd_impl *hnd_plugin(size_t index) {
    return hnd_builtin(index);
}

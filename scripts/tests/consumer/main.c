/* Uses a built-in strategy. This is built as C and as C++. */
#include <handlebench/registry.h>

#include <stdio.h>
#include <stdlib.h>

static void *resize(void *context, void *block, size_t old_size, size_t new_size) {
    (void)context;
    (void)old_size;
    if (new_size)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

int main(void) {
    const hnd_impl *impl = hnd_find("generational");
    hnd_config config = {{resize, NULL}, 0, 1, 0};
    void *pool = NULL;
    hnd_handle handle;
    if (!impl || impl->open(&config, &pool) != HND_OK || impl->create(pool, &handle) != HND_OK)
        return 1;
    puts(impl->resolve(pool, handle) == HND_NO_SLOT ? "dead" : "live");
    impl->destroy(pool, handle);
    puts(impl->resolve(pool, handle) == HND_NO_SLOT ? "dead" : "live");
    impl->close(pool);
    return 0;
}

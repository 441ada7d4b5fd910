#include "check/sanitizer.h"

_Thread_local hnd_malloc_counts hnd_mallocs;

#if HND_HAS_ASAN

#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>

/* Declared here because gcc ships the function without its header. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t),
                                              void (*)(const volatile void *));

static void count_allocation(const volatile void *block, size_t size) {
    (void)block;
    (void)size;
    hnd_mallocs.allocations++;
}

static void count_free(const volatile void *block) {
    hnd_mallocs.frees += block != NULL;
}

void hnd_count_mallocs(void) {
    static bool installed;
    if (!installed)
        __sanitizer_install_malloc_and_free_hooks(count_allocation, count_free);
    installed = true;
}

void hnd_poison(const void *start, size_t size) {
    __asan_poison_memory_region(start, size);
}

void hnd_unpoison(const void *start, size_t size) {
    __asan_unpoison_memory_region(start, size);
}

/* A pointer left in a finished call's frame would make a leaked block look reachable. */
__attribute__((noinline, no_sanitize_address)) static void wipe_stack(void) {
    volatile uintptr_t words[8192];
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++)
        words[i] = 0;
}

bool hnd_has_leaked(void) {
    wipe_stack();
    return __lsan_do_recoverable_leak_check();
}

#else

void hnd_count_mallocs(void) {
}

void hnd_poison(const void *start, size_t size) {
    (void)start;
    (void)size;
}

void hnd_unpoison(const void *start, size_t size) {
    (void)start;
    (void)size;
}

bool hnd_has_leaked(void) {
    return false;
}

#endif

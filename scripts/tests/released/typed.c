/* A program, in C and C++ alike, that uses every released header. */
#include <handlebench/bitmap.h>
#include <handlebench/compact.h>
#include <handlebench/dense.h>
#include <handlebench/fifo.h>
#include <handlebench/fixed_chain.h>
#include <handlebench/generational.h>
#include <handlebench/ids.h>
#include <handlebench/ids_append.h>
#include <handlebench/ids_paged.h>
#include <handlebench/index.h>
#include <handlebench/loops.h>
#include <handlebench/packed.h>
#include <handlebench/packed_simd.h>
#include <handlebench/recorder.h>
#include <handlebench/registry.h>
#include <handlebench/support.h>

#include <stdlib.h>

static void require(bool holds, const char *what) {
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

#define REQUIRE(condition) require(condition, #condition)
#define SHOW(value) printf("%s = %llu\n", #value, (unsigned long long)(value))
#define SHOW_FIELD(Type, field) \
    printf("%s.%s = %zu+%zu\n", #Type, #field, offsetof(Type, field), sizeof(((Type *)0)->field))

/* NOLINTBEGIN(bugprone-macro-parentheses): Pool is a type. */
#define USE(Pool, pool)                                                       \
    do {                                                                      \
        Pool##_handle first, second, listed[2];                               \
        REQUIRE(Pool##_create(pool, &first) == HND_OK);                       \
        REQUIRE(Pool##_create(pool, &second) == HND_OK);                      \
        REQUIRE(Pool##_resolve(pool, first) != Pool##_resolve(pool, second)); \
        REQUIRE(Pool##_destroy(pool, first) == HND_OK);                       \
        REQUIRE(Pool##_resolve(pool, first) == HND_NO_SLOT);                  \
        REQUIRE(Pool##_count(pool) == 1);                                     \
        REQUIRE(Pool##_list(pool, listed, 2) == 1);                           \
        REQUIRE(memcmp(listed, &second, sizeof second) == 0);                 \
        Pool##_clear(pool);                                                   \
        REQUIRE(Pool##_count(pool) == 0);                                     \
        SHOW(sizeof(Pool##_handle));                                          \
    } while (0)

#define USE_GROWING(Pool)                               \
    do {                                                \
        hnd_config config = hnd_default_config(1);      \
        Pool pool;                                      \
        REQUIRE(Pool##_init(&pool, &config) == HND_OK); \
        USE(Pool, &pool);                               \
        REQUIRE(Pool##_grow(&pool) == HND_OK);          \
        Pool##_release(&pool);                          \
    } while (0)

#define USE_FIXED(Pool, STORAGE)                        \
    do {                                                \
        hnd_config config = hnd_default_config(2);      \
        Pool *pool;                                     \
        REQUIRE(Pool##_open(&config, &pool) == HND_OK); \
        USE(Pool, pool);                                \
        Pool##_close(pool);                             \
        static STORAGE(100) storage;                    \
        pool = Pool##_init(&storage, 100, 0);           \
        USE(Pool, pool);                                \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

static void use_batches(void) {
    hnd_config config = hnd_default_config(0);
    hnd_packed pool;
    hnd_packed_handle handles[20];
    uint32_t slots[20];
    REQUIRE(hnd_packed_init(&pool, &config) == HND_OK);
    REQUIRE(hnd_packed_simd_create(&pool, handles, 20) == 20);
    hnd_packed_simd_resolve(&pool, handles, slots, 20);
    REQUIRE(slots[19] == hnd_packed_slot(handles[19]) && hnd_packed_generation(handles[19]) >= 0);
    REQUIRE(hnd_packed_simd_destroy(&pool, handles, 20) == 20);
    hnd_packed_release(&pool);
}

static void use_support(void) {
    hnd_allocator allocator = hnd_system_allocator();
    hnd_config config = hnd_default_config(0);
    hnd_status status = HND_FULL;
    size_t capacity = hnd_first_capacity(4, 100);
    void *array = hnd_resize_array(&allocator, NULL, 0, capacity, 8);
    array = hnd_grow_array(&allocator, array, &capacity, 100, 8, &status);
    REQUIRE(status == HND_OK && hnd_next_capacity(capacity, 100) > capacity);
    hnd_free_array(&allocator, array, capacity, 8);
    REQUIRE(hnd_new_owner() != config.owner && hnd_generation_limit(&config, 9) == 9);
    REQUIRE(hnd_slot_if(false, 3) == HND_NO_SLOT && hnd_slot_if_equal(1, 1, 3) == 3);
    REQUIRE(hnd_lowest_bit(8) == 3 && hnd_min_size(1, 2) == 1);
    uint32_t narrow = 7, back = 0;
    hnd_narrow(hnd_widen(&narrow, sizeof narrow), &back, sizeof back);
    REQUIRE(back == 7);
    for (size_t i = 0; hnd_builtin(i); i++)
        printf("built in: %s\n", hnd_find(hnd_builtin(i)->name)->name);
}

static void use_recorder(const char *path) {
    FILE *log = hnd_recorder_open(path);
    hnd_record_create(log, 0.5, 7);
    hnd_record_resolve(log, 1, 7);
    hnd_record_destroy(log, 2, 7);
    REQUIRE(hnd_recorder_close(log) == 0);
}

static void show_constants(void) {
    SHOW(HND_NO_SLOT), SHOW(HND_FOREVER), SHOW(HND_OK), SHOW(HND_FULL), SHOW(HND_NO_MEMORY);
    SHOW(HND_NOT_ALIVE), SHOW(HND_BAD_CONFIG), SHOW(HND_CHECKS_OWNER), SHOW(HND_CHECKS_DESTROY);
    SHOW(HND_REJECTS_FORGED), SHOW(HND_ZERO_IS_EMPTY), SHOW(HND_CLEAR_KILLS), SHOW(HND_TAKES_LIMIT);
    SHOW(HND_FIXED_CAPACITY), SHOW(HND_REUSES_SLOTS), SHOW(HND_USES_ALLOCATOR);
    SHOW(HND_DESTROY_NEVER_ALLOCATES), SHOW(HND_COMPACT_MAX_SLOTS), SHOW(HND_DENSE_MAX_SLOTS);
    SHOW(HND_FIFO_MAX_SLOTS), SHOW(HND_FIFO_BACKLOG), SHOW(HND_GENERATIONAL_MAX_SLOTS);
    SHOW(HND_IDS_MAX_SLOTS), SHOW(HND_IDS_APPEND_MAX_SLOTS), SHOW(HND_IDS_PAGED_MAX_SLOTS);
    SHOW(HND_INDEX_MAX_SLOTS), SHOW(HND_PACKED_MAX_SLOTS), SHOW(HND_PACKED_MAX_LIFETIMES);
}

static void show_handles(void) {
    SHOW_FIELD(hnd_handle, lo), SHOW_FIELD(hnd_handle, hi);
    SHOW_FIELD(hnd_bitmap_handle, index), SHOW_FIELD(hnd_bitmap_handle, generation);
    SHOW_FIELD(hnd_compact_handle, bits), SHOW_FIELD(hnd_fifo_handle, bits);
    SHOW_FIELD(hnd_dense_handle, slot), SHOW_FIELD(hnd_dense_handle, generation);
    SHOW_FIELD(hnd_fixed_chain_handle, index), SHOW_FIELD(hnd_fixed_chain_handle, generation);
    SHOW_FIELD(hnd_generational_handle, owner), SHOW_FIELD(hnd_generational_handle, slot);
    SHOW_FIELD(hnd_generational_handle, generation);
    SHOW_FIELD(hnd_ids_handle, id), SHOW_FIELD(hnd_ids_handle, owner);
    SHOW_FIELD(hnd_ids_append_handle, id), SHOW_FIELD(hnd_ids_append_handle, owner);
    SHOW_FIELD(hnd_ids_paged_handle, id), SHOW_FIELD(hnd_ids_paged_handle, owner);
    SHOW_FIELD(hnd_index_handle, slot), SHOW_FIELD(hnd_packed_handle, bits);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    USE_GROWING(hnd_compact);
    USE_GROWING(hnd_dense);
    USE_GROWING(hnd_fifo);
    USE_GROWING(hnd_generational);
    USE_GROWING(hnd_ids);
    USE_GROWING(hnd_ids_append);
    USE_GROWING(hnd_ids_paged);
    USE_GROWING(hnd_index);
    USE_GROWING(hnd_packed);
    USE_FIXED(hnd_bitmap, HND_BITMAP_STORAGE);
    USE_FIXED(hnd_fixed_chain, HND_FIXED_CHAIN_STORAGE);
    use_batches();
    use_support();
    use_recorder(argv[1]);
    show_constants();
    show_handles();
    return 0;
}

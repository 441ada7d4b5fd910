/* An ordinary generational plug-in for testing the measurements. Macros make it misbehave in ways
   that the checker cannot see, or declare less:

   EXTRA_PERCENT=N  resolve_many does N% of its work twice
   EXTRA_STEPS=N    resolve has N more instructions, which a call through a pointer hides
   PAUSE_EVERY=N    every N-th create takes 20 ms
   CRASH_AT=N, HANG_AT=N, FORGET_AT=N  with N objects alive it crashes, hangs, or resolves nothing
   SHARE_FROM=N     slots from N on are those of other objects
   REMEMBER_FROM=N  with N objects alive, dead handles resolve
   ENGINE           create calls engine_hook, which is defined elsewhere
   LATE_VTABLE      its resolve is chosen at run time
   NO_BATCH, NO_LIST, OWN_MALLOC, SLOT_STRIDE=N, MAX_SLOTS=N */
#include <handlebench/impl.h>

#include <stdlib.h>
#include <time.h>

void engine_hook(void);

#ifndef EXTRA_PERCENT
#define EXTRA_PERCENT 0
#endif
#ifndef SLOT_STRIDE
#define SLOT_STRIDE 1u
#endif
#ifndef MAX_SLOTS
#define MAX_SLOTS (UINT32_MAX / SLOT_STRIDE - 1)
#endif

/* An odd generation is alive. */
typedef struct {
    uint32_t generation;
    uint32_t next_free;
} entry;

typedef struct {
    hnd_allocator allocator;
    entry *entries;
    uint32_t used, capacity, live, first_free;
} pool;

static void *resize(const hnd_allocator *allocator, void *block, size_t before, size_t after) {
#ifdef OWN_MALLOC
    (void)allocator;
    (void)before;
    if (after)
        return block ? realloc(block, after) : calloc(1, after);
    free(block);
    return NULL;
#else
    return allocator->resize(allocator->context, block, before, after);
#endif
}

static hnd_status open_pool(const hnd_config *config, void **out) {
    pool *self = resize(&config->allocator, NULL, 0, sizeof *self);
    if (!self)
        return HND_NO_MEMORY;
    *self = (pool){.allocator = config->allocator, .first_free = HND_NO_SLOT};
    *out = self;
    return HND_OK;
}

static void close_pool(void *opaque) {
    pool self = *(pool *)opaque;
    if (self.entries)
        resize(&self.allocator, self.entries, self.capacity * sizeof(entry), 0);
    resize(&self.allocator, opaque, sizeof self, 0);
}

static hnd_status append_free_entry(pool *self) {
    if (self->used == MAX_SLOTS)
        return HND_FULL;
    if (self->used == self->capacity) {
        uint32_t capacity = self->capacity ? 2 * self->capacity : 16;
        entry *entries = resize(&self->allocator, self->entries, self->capacity * sizeof(entry),
                                capacity * sizeof(entry));
        if (!entries)
            return HND_NO_MEMORY;
        self->entries = entries;
        self->capacity = capacity;
    }
    self->entries[self->used] = (entry){0, HND_NO_SLOT};
    self->first_free = self->used++;
    return HND_OK;
}

static hnd_status create(void *opaque, hnd_handle *out) {
    pool *self = opaque;
    hnd_status status = self->first_free == HND_NO_SLOT ? append_free_entry(self) : HND_OK;
    if (status != HND_OK)
        return status;
    uint32_t index = self->first_free;
    self->first_free = self->entries[index].next_free;
    *out = (hnd_handle){(uint64_t)++self->entries[index].generation << 32 | index, 0};
    self->live++;
#ifdef ENGINE
    engine_hook();
#endif
#ifdef PAUSE_EVERY
    static unsigned creates;
    if (++creates % PAUSE_EVERY == 0)
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
#endif
#ifdef CRASH_AT
    if (self->live == CRASH_AT)
        abort();
#endif
#ifdef HANG_AT
    for (volatile uint32_t live = self->live; live == HANG_AT;) {
    }
#endif
    return HND_OK;
}

static uint32_t resolve(const void *opaque, hnd_handle handle) {
    const pool *self = opaque;
    uint32_t index = (uint32_t)handle.lo;
#ifdef FORGET_AT
    if (self->live == FORGET_AT)
        return HND_NO_SLOT;
#endif
#if defined(EXTRA_STEPS) && EXTRA_STEPS
    uint64_t idle = handle.lo;
#pragma GCC unroll 64
    for (int step = 0; step < EXTRA_STEPS; step++) {
        idle += 3;
        __asm__ volatile("" : "+r"(idle));
    }
#endif
    if (index >= self->used)
        return HND_NO_SLOT;
#ifdef REMEMBER_FROM
    if (self->live >= REMEMBER_FROM)
        return index;
#endif
#ifdef SHARE_FROM
    if (self->entries[index].generation == handle.lo >> 32)
        return index % SHARE_FROM;
#endif
    return self->entries[index].generation == handle.lo >> 32 ? index * SLOT_STRIDE : HND_NO_SLOT;
}

static hnd_status destroy(void *opaque, hnd_handle handle) {
    pool *self = opaque;
    uint32_t index = (uint32_t)handle.lo;
    if (resolve(self, handle) == HND_NO_SLOT)
        return HND_NOT_ALIVE;
    self->entries[index] = (entry){self->entries[index].generation + 1, self->first_free};
    self->first_free = index;
    self->live--;
    return HND_OK;
}

#ifndef NO_LIST
static size_t list(const void *opaque, void *handles, size_t room) {
    const pool *self = opaque;
    size_t count = 0;
    for (uint32_t index = 0; index < self->used && count < room; index++)
        if (self->entries[index].generation & 1)
            ((uint64_t *)handles)[count++] =
                (uint64_t)self->entries[index].generation << 32 | index;
    return count;
}
#endif

#ifndef NO_BATCH
static size_t create_many(void *self, void *handles, size_t n) {
    size_t made = 0;
    for (hnd_handle handle; made < n && create(self, &handle) == HND_OK; made++)
        ((uint64_t *)handles)[made] = handle.lo;
    return made;
}

static size_t destroy_many(void *self, const void *handles, size_t n) {
    size_t destroyed = 0;
    for (size_t i = 0; i < n; i++)
        destroyed += destroy(self, (hnd_handle){((const uint64_t *)handles)[i], 0}) == HND_OK;
    return destroyed;
}

/* Not inlined, so that the extra work is the very same machine code. */
__attribute__((noinline)) static void resolve_all(const void *self, const uint64_t *handles,
                                                  uint32_t *slots, size_t n) {
    for (size_t i = 0; i < n; i++)
        slots[i] = resolve(self, (hnd_handle){handles[i], 0});
}

static void resolve_many(const void *self, const void *handles, uint32_t *slots, size_t n) {
    static volatile const size_t extra_percent = EXTRA_PERCENT;
    resolve_all(self, handles, slots, n);
    resolve_all(self, handles, slots, n * extra_percent / 100);
}
#endif

const hnd_impl *hnd_plugin(size_t index) {
    static const hnd_impl impl = {
        .abi = HND_ABI,
        .name = "plain",
        .handle_bytes = 8,
#ifndef OWN_MALLOC
        .promises = HND_USES_ALLOCATOR,
#endif
        .stale_horizon = 1u << 31,
        .max_slots = MAX_SLOTS,
        .open = open_pool,
        .close = close_pool,
        .create = create,
        .destroy = destroy,
        .resolve = resolve,
#ifndef NO_LIST
        .list = list,
#endif
#ifndef NO_BATCH
        .create_many = create_many,
        .destroy_many = destroy_many,
        .resolve_many = resolve_many,
#endif
    };
#ifdef LATE_VTABLE
    static hnd_impl chosen;
    if (!chosen.abi)
        chosen = impl;
    return index == 0 ? &chosen : NULL;
#else
    return index == 0 ? &impl : NULL;
#endif
}

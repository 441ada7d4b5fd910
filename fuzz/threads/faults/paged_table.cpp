/* Pages that never move, in std::atomic. The first thread to need a page allocates it, with
   double-checked locking. Page n holds 4 << n slots. */
#include "planted.h"

#include <atomic>
#include <mutex>

namespace {

enum { PAGE_PUBLISHED_RELAXED = 1, NO_SECOND_CHECK };

struct Cell {
    std::atomic<uint64_t> generation{0};
    uint32_t next_free = HND_NO_SLOT;
};

struct Pool {
    std::atomic<Cell *> pages[30] = {};
    std::mutex growth, free_list;
    uint32_t first_free = HND_NO_SLOT, used = 0, live = 0;

    Cell &at(uint64_t slot) {
        int page = 61 - __builtin_clzll(slot + 4);
        if (!pages[page].load(std::memory_order_acquire)) {
            std::lock_guard lock(growth);
            if (FAULT == NO_SECOND_CHECK || !pages[page].load(std::memory_order_relaxed))
                pages[page].store(new Cell[size_t{4} << page], FAULT == PAGE_PUBLISHED_RELAXED
                                                                   ? std::memory_order_relaxed
                                                                   : std::memory_order_release);
        }
        return pages[page].load(std::memory_order_acquire)[slot + 4 - (size_t{4} << page)];
    }

    uint32_t take() {
        std::lock_guard lock(free_list);
        live++;
        uint32_t slot = first_free;
        if (slot == HND_NO_SLOT)
            return used++;
        first_free = at(slot).next_free;
        return slot;
    }
};

hnd_status open_pool(const hnd_config *, void **out) {
    *out = new Pool;
    return HND_OK;
}

void close_pool(void *opaque) {
    Pool *pool = static_cast<Pool *>(opaque);
    for (auto &page : pool->pages)
        delete[] page.load();
    delete pool;
}

hnd_status create(void *opaque, hnd_handle *out) {
    Pool &pool = *static_cast<Pool *>(opaque);
    uint32_t slot = pool.take();
    *out = {slot, ++pool.at(slot).generation};
    return HND_OK;
}

hnd_status destroy(void *opaque, hnd_handle handle) {
    Pool &pool = *static_cast<Pool *>(opaque);
    Cell &cell = pool.at(handle.lo);
    if (!cell.generation.compare_exchange_strong(handle.hi, handle.hi + 1))
        return HND_NOT_ALIVE;
    std::lock_guard lock(pool.free_list);
    cell.next_free = pool.first_free;
    pool.first_free = static_cast<uint32_t>(handle.lo);
    pool.live--;
    return HND_OK;
}

uint32_t resolve(const void *opaque, hnd_handle handle) {
    Pool &pool = *static_cast<Pool *>(const_cast<void *>(opaque));
    bool alive = pool.at(handle.lo).generation == handle.hi;
    return alive ? static_cast<uint32_t>(handle.lo) : HND_NO_SLOT;
}

size_t count(const void *pool) {
    return static_cast<const Pool *>(pool)->live;
}

} // namespace

PLUGIN("paged-table", HND_RACE_FREE, 0, 0)

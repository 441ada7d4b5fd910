// EnTT's registry with no components. It is built twice: HND_ENTT_BITS is the entity's width.
#include "adapter.hpp"

#include <entt/entity/registry.hpp>

#include <algorithm>
#include <new>

namespace {

#if HND_ENTT_BITS == 32
using Entity = entt::entity;
constexpr const char *name = "entt";
#define ENTITY "its default 32-bit entity"
#else
enum class Entity : uint64_t {};
constexpr const char *name = "entt64";
#define ENTITY "a 64-bit entity"
#endif

// The last value of each field is EnTT's null and its tombstone.
constexpr uint32_t max_slots = entt::entt_traits<Entity>::entity_mask;
constexpr uint64_t versions = entt::entt_traits<Entity>::version_mask;

struct Pool {
    entt::basic_registry<Entity> registry;
    entt::storage_for_t<Entity, Entity> &entities = registry.storage<Entity>();

    explicit Pool(uint32_t capacity) {
        entities.reserve(std::min(capacity, max_slots));
    }

    size_t size() const {
        return entities.free_list();
    }

    // The live entities come first in the storage's packed array.
    size_t list(Entity *handles, size_t room) const {
        size_t listed = std::min(room, size());
        std::copy_n(entities.data(), listed, handles);
        return listed;
    }

    void clear() {
        registry.clear();
    }
};

inline hnd_status peer_create(Pool *pool, Entity *out) {
    if (pool->size() == max_slots)
        return HND_FULL;
    try {
        *out = pool->registry.create();
        return HND_OK;
    } catch (const std::bad_alloc &) {
        return HND_NO_MEMORY;
    }
}

// The range form of destroy cannot take a dead or repeated entity, so batches use this too.
inline hnd_status peer_destroy(Pool *pool, Entity entity) {
    if (!pool->registry.valid(entity))
        return HND_NOT_ALIVE;
    pool->registry.destroy(entity);
    return HND_OK;
}

inline uint32_t peer_resolve(const Pool *pool, Entity entity) {
    return pool->registry.valid(entity) ? static_cast<uint32_t>(entt::to_entity(entity))
                                        : HND_NO_SLOT;
}

HND_DEFINE_LOOPS(peer, Pool, Entity)

size_t create_range(void *opaque, void *handles, size_t n) {
    auto *pool = static_cast<Pool *>(opaque);
    auto *first = static_cast<Entity *>(handles);
    size_t before = pool->size();
    try {
        pool->registry.create(first, first + std::min<size_t>(n, max_slots - before));
    } catch (const std::bad_alloc &) {
        // Those made so far stand, as after single calls.
    }
    return pool->size() - before;
}

// Given a hint whose index is in use, create would make some other entity.
hnd_status create_at(void *opaque, hnd_handle handle) noexcept {
    auto &registry = static_cast<Pool *>(opaque)->registry;
    auto hint = static_cast<Entity>(handle.lo);
    auto index = entt::to_entity(hint);
    if (registry.valid(entt::entt_traits<Entity>::construct(index, registry.current(hint))))
        return HND_TAKEN;
    try {
        static_cast<void>(registry.create(hint));
        return HND_OK;
    } catch (const std::bad_alloc &) {
        return HND_NO_MEMORY;
    }
}

hnd_impl declare() {
    hnd_impl impl = hnd_adapt<Pool, Entity>();
    impl.name = name;
    impl.summary = "EnTT " ENTT_VERSION " registry with " ENTITY
                   "; guards: valid() before destroy and create_at, a test for full before create";
    impl.promises = HND_CHECKS_DESTROY | HND_REJECTS_FORGED | HND_CLEAR_KILLS | HND_REUSES_SLOTS |
                    HND_DETERMINISTIC | HND_BOUNDED_MEMORY | HND_CONSTANT_WORK;
    impl.stale_horizon = versions;
    impl.max_slots = max_slots;
    impl.create = peer_create_one;
    impl.destroy = peer_destroy_one;
    impl.resolve = peer_resolve_one;
    impl.create_many = create_range;
    impl.destroy_many = peer_destroy_many;
    impl.resolve_many = peer_resolve_many;
    impl.create_at = create_at;
    return impl;
}

} // namespace

const hnd_impl *hnd_plugin(size_t index) {
    static const hnd_impl impl = declare();
    return index == 0 ? &impl : nullptr;
}

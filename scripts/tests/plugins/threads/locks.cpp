// The C++ library as the scheduler follows it. LOCK_KIND in the environment picks a part.
#include "guarded.h"

#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <unordered_map>

enum { STATIC_LOCAL, CALL_ONCE, CONTAINERS, THROWS };

static std::once_flag once;
static std::shared_ptr<std::recursive_mutex> shared;
static std::map<std::thread::id, int> tree;
static std::unordered_map<std::thread::id, int> hashed;

static std::recursive_mutex &the_mutex(int kind) {
    if (kind == CALL_ONCE) {
        std::call_once(once, [] { shared = std::make_shared<std::recursive_mutex>(); });
        return *std::shared_ptr(shared);
    }
    static auto made_at_first_use = std::make_unique<std::recursive_mutex>();
    return *made_at_first_use;
}

static void lock(int kind) {
    try {
        if (kind == THROWS)
            throw std::runtime_error("lock while it is in flight");
        the_mutex(kind).lock();
    } catch (const std::exception &) {
        the_mutex(kind).lock();
    }
    if (kind == CONTAINERS)
        tree[std::this_thread::get_id()] = ++hashed[std::this_thread::get_id()];
}

static void unlock(int kind) {
    if (kind == CONTAINERS)
        tree.erase(std::this_thread::get_id());
    the_mutex(kind).unlock();
}

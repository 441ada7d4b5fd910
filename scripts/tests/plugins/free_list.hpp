// An engine's allocator, which knows nothing of handlebench.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

// Exported, as an engine's classes often are: g++ then makes its statics one for the process.
template <std::size_t N> class __attribute__((visibility("default"))) FreeList {
  public:
    struct Id {
        std::uint32_t index;
        std::uint32_t version;
    };

    static FreeList &instance() {
        static FreeList only;
        return only;
    }

    Id acquire() {
        if (free_count == 0 && used == N)
            throw std::overflow_error("the free list is full");
        std::uint32_t index = free_count ? free_indices[--free_count] : used++;
        return {index, versions[index]};
    }

    void release(Id id) {
        versions[id.index]++;
        free_indices[free_count++] = id.index;
    }

    bool valid(Id id) const {
        return versions[id.index] == id.version;
    }

    void reset() {
        used = free_count = 0;
    }

  private:
    std::array<std::uint32_t, N> versions{};
    std::array<std::uint32_t, N> free_indices{};
    std::uint32_t used = 0;
    std::uint32_t free_count = 0;
};

#include "measures/memory.h"

#include "host/allocator.h"
#include "host/prng.h"
#include "measures/footprint.h"
#include "measures/process.h"

#include <stdlib.h>

typedef struct {
    hnd_subject *subject;
    uint32_t size;
    bool estimated;
    hnd_usage usage;
    /* Taken before the first pool, since a module may keep memory from one pool to the next. */
    uint64_t process_bytes_before;
} meter;

static uint64_t bytes_held(const meter *gauge) {
    if (!gauge->estimated)
        return gauge->usage.bytes;
    uint64_t now = hnd_process_bytes(), before = gauge->process_bytes_before;
    return (now > before ? now - before : 0) + hnd_static_bytes(gauge->subject->impl);
}

static bool refill(meter *gauge, bool reserve) {
    hnd_subject *subject = gauge->subject;
    hnd_subject_close_pool(subject);
    hnd_watchdog(gauge->size, 1);
    return !subject->stopped && hnd_subject_open(subject, gauge->size, reserve) &&
           hnd_subject_create(subject, HND_MODE_SINGLE, subject->handles, gauge->size);
}

/* Destroys the newest first, sparing those below `oldest` and every `stride`-th. */
static uint64_t bytes_after_thinning(meter *gauge, uint32_t oldest, uint32_t stride) {
    bool going = refill(gauge, false);
    for (uint32_t place = gauge->size; going && place-- > oldest;)
        if (!stride || place % stride)
            going = hnd_subject_vacate(gauge->subject, &place, 1, NULL);
    return bytes_held(gauge);
}

static void churn(meter *gauge, hnd_prng *prng, uint32_t turns) {
    for (uint32_t turn = 0; turn < turns; turn++) {
        hnd_watchdog(gauge->size, 1);
        for (uint32_t i = 0; i < gauge->size && !gauge->subject->stopped; i++) {
            uint32_t place = hnd_random_below(prng, gauge->size);
            hnd_subject_replace(gauge->subject, &place, 1, NULL);
        }
    }
}

hnd_memory hnd_measure_memory(hnd_subject *subject, uint32_t size, uint64_t seed, bool grown_only) {
    bool estimated = !(subject->impl->promises & HND_USES_ALLOCATOR);
    meter gauge = {.subject = subject, .size = size, .estimated = estimated};
    hnd_memory memory = {.estimated = estimated};
    subject->allocator = hnd_counting_allocator(&gauge.usage);
    subject->handles = hnd_table(size, subject->impl->handle_bytes);
    gauge.process_bytes_before = hnd_process_bytes();

    refill(&gauge, false);
    memory.grown = bytes_held(&gauge);
    memory.peak = gauge.usage.peak_bytes;
    if (!grown_only) {
        hnd_prng prng = {seed};
        uint32_t steady_turns = HND_CHURN_TURNS / 2;
        churn(&gauge, &prng, HND_CHURN_TURNS - steady_turns);
        uint64_t calls_before = gauge.usage.calls;
        churn(&gauge, &prng, steady_turns);
        memory.steady_calls = (double)(gauge.usage.calls - calls_before) / steady_turns / size;
        memory.after_churn = bytes_held(&gauge);

        uint32_t oldest = (size + HND_SPIKE_SHARE - 1) / HND_SPIKE_SHARE;
        memory.after_spike = bytes_after_thinning(&gauge, oldest, 0);
        memory.after_scatter = bytes_after_thinning(&gauge, 0, HND_SCATTER_STRIDE);
        refill(&gauge, true);
        memory.reserved = bytes_held(&gauge);
    }
    hnd_subject_release(subject);
    subject->allocator = hnd_system_allocator();
    return memory;
}

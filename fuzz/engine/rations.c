#include "engine/rations.h"

enum {
    /* In nanoseconds. A refusal earns a little, or a corpus of long programs would never run. */
    COST_OF_A_REFUSAL = 5000,
    MOST_CREDIT = 200000000,
    /* Each longer class gets one part of the time for this many that the shortest class takes. */
    SHARE = 3
};

/* FNV-1a. */
uint64_t hnd_hash_input(const uint8_t *bytes, size_t size) {
    uint64_t hash = 0xcbf29ce484222325u;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ bytes[i]) * 0x100000001b3u;
    return hash;
}

static unsigned class_of(uint64_t work) {
    return (unsigned)(work >= 256) + (work >= 2048) + (work >= 32768);
}

static void earn(hnd_rations *rations, uint64_t nanoseconds) {
    for (unsigned longer = 1; longer < HND_LENGTH_CLASSES; longer++)
        if (rations->credit[longer] < MOST_CREDIT)
            rations->credit[longer] += (int64_t)(nanoseconds / SHARE);
}

bool hnd_admit(hnd_rations *rations, uint64_t work, uint64_t hash) {
    uint64_t *remembered = &rations->admitted[hash % HND_REMEMBERED_INPUTS];
    if (*remembered == hash)
        return true;
    if (rations->free_inputs) {
        rations->free_inputs--;
    } else if (rations->credit[class_of(work)] < 0) {
        earn(rations, COST_OF_A_REFUSAL);
        return false;
    }
    if (class_of(work) || rations->free_inputs)
        *remembered = hash;
    return true;
}

void hnd_charge(hnd_rations *rations, uint64_t work, uint64_t nanoseconds) {
    if (class_of(work) == 0)
        earn(rations, nanoseconds);
    else if (!rations->free_inputs)
        rations->credit[class_of(work)] -= (int64_t)nanoseconds;
}

#include "trace/names.h"

#include "host/cli.h"
#include "host/prng.h"
#include "trace/trace.h"

#include <stdlib.h>
#include <string.h>

static uint32_t hash_of(const unsigned char *name, size_t size) {
    uint64_t hash = size;
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word = 0;
        memcpy(&word, name + at, size - at < 8 ? size - at : 8);
        hash = hnd_mix(hash ^ word);
    }
    return (uint32_t)hash;
}

static void grow_buckets(hnd_names *names) {
    size_t count = names->bucket_count ? 2 * names->bucket_count : 64;
    hnd_name_bucket *buckets = hnd_calloc_or_die(count, sizeof *buckets);
    for (size_t i = 0; i < names->bucket_count; i++) {
        if (!names->buckets[i].name)
            continue;
        size_t at = names->buckets[i].hash & (count - 1);
        while (buckets[at].name)
            at = (at + 1) & (count - 1);
        buckets[at] = names->buckets[i];
    }
    free(names->buckets);
    names->buckets = buckets;
    names->bucket_count = count;
}

/* Where the name now starts, or 0. */
static uint32_t append(hnd_names *names, const void *name, size_t size) {
    size_t start = names->word_count + 2;
    size_t end = start + (size + 3) / 4;
    if (end > HND_TRACE_MAX_NAME_BYTES / 4)
        return 0;
    if (end > names->word_room) {
        uint32_t *words = realloc(names->words, (end + end / 2) * sizeof *words);
        if (!words)
            return 0;
        names->words = words;
        names->word_room = end + end / 2;
    }
    names->words[start - 2] = 0;
    names->words[start - 1] = (uint32_t)size;
    memcpy(names->words + start, name, size);
    names->word_count = end;
    return (uint32_t)start;
}

uint32_t *hnd_names_value(hnd_names *names, const void *name, size_t size) {
    if (4 * names->used >= 3 * names->bucket_count)
        grow_buckets(names);
    uint32_t hash = hash_of(name, size);
    size_t mask = names->bucket_count - 1;
    size_t at = hash & mask;
    for (; names->buckets[at].name; at = (at + 1) & mask) {
        uint32_t *stored = names->words + names->buckets[at].name;
        if (names->buckets[at].hash == hash && stored[-1] == size &&
            memcmp(stored, name, size) == 0)
            return stored - 2;
    }
    uint32_t start = append(names, name, size);
    if (!start)
        return NULL;
    names->buckets[at] = (hnd_name_bucket){hash, start};
    names->used++;
    return names->words + start - 2;
}

void hnd_names_free(hnd_names *names) {
    free(names->buckets);
    free(names->words);
    *names = (hnd_names){0};
}

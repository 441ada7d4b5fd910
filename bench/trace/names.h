/* A map from IDs or addresses, as bytes, to one word each. Nothing is ever removed. */
#ifndef HND_TRACE_NAMES_H
#define HND_TRACE_NAMES_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint32_t hash;
    /* Where in `words` the name starts, after its value and length. 0: an empty bucket. */
    uint32_t name;
} hnd_name_bucket;

/* Start from zero. */
typedef struct {
    hnd_name_bucket *buckets;
    size_t bucket_count, used;
    uint32_t *words;
    size_t word_count, word_room;
} hnd_names;

/* The name's value, which starts as 0, valid until the next call. NULL when the map is full. */
uint32_t *hnd_names_value(hnd_names *names, const void *name, size_t size);

void hnd_names_free(hnd_names *names);

#endif

#include "engine/counts.h"

#include "host/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

hnd_engine_count *hnd_open_counts(const char *path, const hnd_roster *roster) {
    if (!path)
        return hnd_calloc_or_die(roster->count, sizeof(hnd_engine_count));
    size_t size = roster->count * sizeof(hnd_engine_count);
    int file = open(path, O_RDWR | O_CREAT, 0666);
    hnd_engine_count *counts = file < 0 || ftruncate(file, (off_t)size) != 0
                                   ? MAP_FAILED
                                   : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (counts == MAP_FAILED)
        hnd_die(HND_EXIT_BAD_INPUT, "%s: %s", path, strerror(errno));
    close(file);
    for (size_t i = 0; i < roster->count; i++)
        snprintf(counts[i].name, sizeof counts[i].name, "%.231s", roster->entries[i].name);
    return counts;
}

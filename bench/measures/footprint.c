#include "measures/footprint.h"

#include "host/cli.h"

#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Read without stdio, whose buffer would be counted. */
uint64_t hnd_process_bytes(void) {
    static const char key[] = "VmData:";
    static char status[1 << 16];
    int file = open("/proc/self/status", O_RDONLY);
    ssize_t length = file < 0 ? 0 : read(file, status, sizeof status - 1);
    status[length > 0 ? length : 0] = '\0';
    const char *field = strstr(status, key);
    if (!field)
        hnd_die(HND_EXIT_MISSING_TOOL, "cannot estimate memory without /proc/self/status");
    close(file);
    return strtoull(field + sizeof key - 1, NULL, 10) * 1024 - mallinfo2().fordblks;
}

typedef struct {
    uintptr_t address;
    uint64_t bytes;
} search;

static int visit_module(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    search *wanted = context;
    bool found = false;
    uint64_t zeroed = 0;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;
        found |= wanted->address - (module->dlpi_addr + segment->p_vaddr) < segment->p_memsz;
        zeroed += segment->p_memsz - segment->p_filesz;
    }
    if (found)
        wanted->bytes = zeroed;
    return found;
}

uint64_t hnd_static_bytes(uintptr_t address) {
    search wanted = {address, 0};
    dl_iterate_phdr(visit_module, &wanted);
    return wanted.bytes;
}

/* The readers' fuzz target: any bytes give a consistent trace, or one line that says why not. */
#include "trace/export.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void require(bool holds) {
    if (!holds)
        abort();
}

/* Reading the CSV back also proves that every event is about an object in the right state. */
static void require_round_trip(const hnd_trace *trace) {
    static hnd_trace again;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    require(out);
    hnd_trace_write_csv(trace, out);
    fflush(out);
    require(hnd_trace_parse(&again, "again", text, size, NULL));
    require(again.count == trace->count && again.peak_live == trace->peak_live);
    require(memcmp(again.events, trace->events, trace->count * sizeof(hnd_event)) == 0);
    hnd_trace_free(&again);
    fclose(out);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static hnd_trace trace;
    const hnd_trace_filter small_blocks = {0, 16};
    for (int filtered = 0; filtered < 2; filtered++) {
        if (hnd_trace_parse(&trace, "input", bytes, size, filtered ? &small_blocks : NULL)) {
            require_round_trip(&trace);
            hnd_trace_free(&trace);
        } else {
            require(trace.error[0] && !strchr(trace.error, '\n'));
        }
    }
    return 0;
}

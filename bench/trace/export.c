#include "trace/export.h"

#include <inttypes.h>

void hnd_trace_write_csv(const hnd_trace *trace, FILE *out) {
    static const char *const names[] = {"create", "destroy", "resolve", "resolve"};
    fputs(trace->times ? "time,op,id\n" : "op,id\n", out);
    for (size_t i = 0; i < trace->count; i++) {
        if (trace->times)
            fprintf(out, "%.17g,", trace->times[i]);
        fprintf(out, "%s,%" PRIu32 "\n", names[hnd_kind_of(trace->events[i])],
                hnd_number_of(trace->events[i]));
    }
}

/* hnd-trace: prints a trace's figures as JSON, and can write it again in another form. */
#include "host/cli.h"
#include "trace/export.h"

#include <errno.h>
#include <string.h>

static const char usage[] =
    "usage: hnd-trace [--min-size BYTES] [--max-size BYTES] [--csv OUT] [--program OUT] FILE";

static void write_file(const char *path, const hnd_trace *trace,
                       void (*write)(const hnd_trace *, FILE *)) {
    if (!path)
        return;
    FILE *out = fopen(path, "w");
    if (out)
        write(trace, out);
    if (!out || ferror(out) || fclose(out) != 0)
        hnd_die(HND_EXIT_BAD_INPUT, "%s: %s", path, strerror(errno));
}

int main(int argc, char **argv) {
    static hnd_trace trace;
    hnd_trace_filter filter = {0, UINT64_MAX};
    const char *path = NULL;
    const char *csv = NULL;
    const char *program = NULL;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--min-size") == 0)
            filter.min_size = hnd_option_integer(argc, argv, &i, 0, UINT64_MAX);
        else if (strcmp(argv[i], "--max-size") == 0)
            filter.max_size = hnd_option_integer(argc, argv, &i, 0, UINT64_MAX);
        else if (strcmp(argv[i], "--csv") == 0)
            csv = hnd_option_text(argc, argv, &i);
        else if (strcmp(argv[i], "--program") == 0)
            program = hnd_option_text(argc, argv, &i);
        else if (!path && strncmp(argv[i], "--", 2) != 0)
            path = argv[i];
        else
            hnd_die(HND_EXIT_BAD_INPUT, "%s", usage);
    }
    if (!path)
        hnd_die(HND_EXIT_BAD_INPUT, "%s", usage);
    if (filter.min_size > filter.max_size)
        hnd_die(HND_EXIT_BAD_INPUT, "--min-size is larger than --max-size");

    bool filtered = filter.min_size > 0 || filter.max_size < UINT64_MAX;
    hnd_trace_load_or_die(&trace, path, filtered ? &filter : NULL);
    write_file(csv, &trace, hnd_trace_write_csv);
    write_file(program, &trace, hnd_trace_write_program);
    hnd_trace_write_figures(&trace, stdout);
    hnd_trace_free(&trace);
    return HND_EXIT_OK;
}

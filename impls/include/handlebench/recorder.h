/* Records a program's own handle traffic as a CSV trace. Stands alone, in C99 and in C++.
 *
 *     FILE *log = hnd_recorder_open("entities.csv");
 *     hnd_record_create(log, now, id);      ... and likewise resolve and destroy
 *     hnd_recorder_close(log);
 *
 * `seconds` is any clock of yours, from 0. `id` is anything that no two live objects share: a
 * handle's bits, an index or an address. A NULL log records nothing. Threads may share a log, as
 * each row is one call of fprintf; record a destroy before its ID can be issued again.
 */
#ifndef HANDLEBENCH_RECORDER_H
#define HANDLEBENCH_RECORDER_H

#include <stdint.h>
#include <stdio.h>

/* NULL, with errno set, when the file cannot be written. */
static inline FILE *hnd_recorder_open(const char *path) {
    FILE *log = fopen(path, "w");
    if (log)
        fputs("time,op,id\n", log);
    return log;
}

/* The time is printed from integers, since %f would follow the program's locale. */
static inline void hnd_record(FILE *log, double seconds, const char *op, uint64_t id) {
    unsigned long long micros = seconds > 0 ? (unsigned long long)(seconds * 2e6 + 1) / 2 : 0;
    if (log)
        fprintf(log, "%llu.%06llu,%s,%llu\n", micros / 1000000, micros % 1000000, op,
                (unsigned long long)id);
}

static inline void hnd_record_create(FILE *log, double seconds, uint64_t id) {
    hnd_record(log, seconds, "create", id);
}

static inline void hnd_record_resolve(FILE *log, double seconds, uint64_t id) {
    hnd_record(log, seconds, "resolve", id);
}

static inline void hnd_record_destroy(FILE *log, double seconds, uint64_t id) {
    hnd_record(log, seconds, "destroy", id);
}

/* 0 when every row was written. */
static inline int hnd_recorder_close(FILE *log) {
    if (!log)
        return EOF;
    int failed = ferror(log);
    return fclose(log) != 0 || failed ? EOF : 0;
}

#endif

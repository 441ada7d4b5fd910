/* The outcome of a search as JSON: a failure is shrunk, displayed and saved. */
#ifndef HND_THREADS_REPORT_H
#define HND_THREADS_REPORT_H

#include "threads/driver/search.h"

#include <jansson.h>

typedef struct {
    const char *name, *module;
    const hnd_impl *impl;
    /* It ran on real threads, so there is no schedule to shrink or to trace. */
    bool stressed;
    bool shrink;
    /* The folder for a finding, or NULL. */
    const char *out;
    /* What found it, such as "a random program". */
    const char *origin;
} hnd_reporting;

json_t *hnd_report_threads(const hnd_reporting *how, hnd_findings *findings);

#endif

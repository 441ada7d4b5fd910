#include "threads/program/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define TITLE "handlebench threads"
enum { VERSION = 1 };

const char *hnd_thread_name(uint32_t thread) {
    static const char *const names[HND_MAX_THREADS] = {"main", "T1", "T2", "T3", "T4"};
    return names[thread];
}

static bool write_choices(FILE *out, const hnd_schedule *schedule, uint32_t step,
                          const char *before) {
    bool any = false;
    for (const hnd_choice *each = schedule->choices; each < schedule->choices + schedule->count;
         each++) {
        if (each->step != step)
            continue;
        fprintf(out, "%s %s=%" PRIu32 ":%s%u", any ? "" : before,
                each->kind == HND_SWITCH ? "switch" : "older", each->point,
                each->kind == HND_SWITCH ? "T" : "", each->value);
        any = true;
    }
    return any;
}

void hnd_write_threaded_program(FILE *out, const hnd_threaded_program *program) {
    fprintf(out, TITLE " %d\nopen capacity=%" PRIu32, VERSION, program->capacity);
    if (program->limit)
        fprintf(out, " limit=%" PRIu32, program->limit);
    fprintf(out, "\nfill %" PRIu32 "\n", program->filled);
    for (uint32_t i = 0; i < program->count; i++) {
        const hnd_thread_step *step = &program->steps[i];
        fprintf(out, "%s %s", hnd_thread_name(step->thread),
                hnd_call_word(step->kind, step->length));
        for (uint32_t j = 0; j < step->length; j++)
            fprintf(out, " @%" PRIu32, step->objects[j]);
        write_choices(out, &program->schedule, i, "");
        fputc('\n', out);
    }
    for (uint32_t thread = 1; thread < HND_MAX_THREADS; thread++)
        if (write_choices(out, &program->schedule, hnd_exit_step(thread),
                          hnd_say("%s exit", hnd_thread_name(thread)).text))
            fputc('\n', out);
    fprintf(out, "refill %" PRIu32 "\n", program->refill);
}

typedef struct {
    hnd_threaded_program *program;
    hnd_phrase *cause;
    /* The present word, or "" at the end of the line, and what follows it. */
    const char *word;
    char *rest;
} parser;

static void advance(parser *in) {
    in->rest += strspn(in->rest, " \t");
    in->word = in->rest;
    in->rest += strcspn(in->rest, " \t");
    if (*in->rest)
        *in->rest++ = '\0';
}

static bool accept(parser *in, const char *word) {
    bool same = strcmp(in->word, word) == 0;
    if (same)
        advance(in);
    return same;
}

static bool expected(parser *in, const char *what) {
    *in->cause = *in->word ? hnd_say("expected %s, not '%.40s'", what, in->word)
                           : hnd_say("expected %s", what);
    return false;
}

/* Steps `at` over the prefix and a number up to `most`, if they are there. */
static bool scan_number(const char **at, const char *prefix, uint32_t most, uint32_t *number) {
    size_t length = strlen(prefix);
    if (strncmp(*at, prefix, length) != 0 || !isdigit((unsigned char)(*at)[length]))
        return false;
    char *end = NULL;
    unsigned long long value = strtoull(*at + length, &end, 10);
    *at = end;
    *number = (uint32_t)value;
    return value <= most;
}

static bool accept_number(parser *in, const char *prefix, uint32_t most, uint32_t *number) {
    const char *at = in->word;
    if (!scan_number(&at, prefix, most, number) || *at)
        return false;
    advance(in);
    return true;
}

static bool parse_choices(parser *in, uint32_t step) {
    hnd_schedule *schedule = &in->program->schedule;
    for (; *in->word; advance(in)) {
        bool switches = in->word[0] == 's';
        const char *at = in->word;
        uint32_t point = 0, value = 0;
        if (!scan_number(&at, switches ? "switch=" : "older=", UINT32_MAX - 1, &point) ||
            !scan_number(&at, switches ? ":T" : ":", HND_MAX_THREADS - 1, &value) || !value || *at)
            return expected(in, "switch=POINT:THREAD or older=POINT:STORES");
        if (schedule->count == HND_MAX_CHOICES)
            return expected(in, hnd_say("at most %d choices in all", HND_MAX_CHOICES).text);
        schedule->choices[schedule->count++] = (hnd_choice){
            (uint8_t)step, point, switches ? HND_SWITCH : HND_READ_OLDER, (uint8_t)value};
    }
    return true;
}

static bool parse_objects(parser *in, hnd_thread_step *step) {
    uint32_t objects = hnd_count_objects(in->program);
    for (uint32_t i = 0; i < step->length; i++) {
        step->objects[i] = objects + i;
        if (step->kind == HND_CREATES && !accept(in, hnd_say("@%" PRIu32, objects + i).text))
            return expected(in, hnd_say("the next object, @%" PRIu32, objects + i).text);
        if (step->kind != HND_CREATES &&
            !(objects && accept_number(in, "@", objects - 1, &step->objects[i])))
            return expected(in, "an object that an earlier line creates");
    }
    return true;
}

static bool parse_step(parser *in, uint32_t thread) {
    hnd_threaded_program *program = in->program;
    if (thread != HND_MAIN_THREAD && accept(in, "exit"))
        return parse_choices(in, hnd_exit_step(thread));
    if (program->count == HND_MAX_THREAD_STEPS)
        return expected(in, hnd_say("at most %d steps", HND_MAX_THREAD_STEPS).text);
    if (thread == HND_MAIN_THREAD && hnd_count_threads(program))
        return expected(in, "the steps of main before those of the other threads");
    for (uint32_t i = 0; i < 2 * HND_CALL_KINDS; i++) {
        hnd_thread_step step = {(uint8_t)thread, (uint8_t)(i / 2), i % 2 ? HND_BATCH : 1, {0}};
        if (!accept(in, hnd_call_word(step.kind, step.length)))
            continue;
        if (!parse_objects(in, &step))
            return false;
        program->steps[program->count++] = step;
        return parse_choices(in, program->count - 1);
    }
    return expected(in, "create, destroy or resolve, or one of those with -many");
}

static bool parse_line(parser *in) {
    hnd_threaded_program *program = in->program;
    for (uint32_t thread = 0; thread < HND_MAX_THREADS; thread++)
        if (accept(in, hnd_thread_name(thread)))
            return parse_step(in, thread);
    bool has_number = true;
    if (!program->count && accept(in, "open")) {
        has_number = accept_number(in, "capacity=", HND_MAX_FILL, &program->capacity);
        accept_number(in, "limit=", UINT32_MAX, &program->limit);
    } else if (!program->count && accept(in, "fill")) {
        has_number = accept_number(in, "", HND_MAX_FILL, &program->filled);
    } else if (accept(in, "refill")) {
        has_number = accept_number(in, "", HND_MAX_FILL, &program->refill);
    } else {
        return expected(in, program->count ? "main, T1 to T4, or refill"
                                           : "open, fill, main, T1 to T4, or refill");
    }
    if (!has_number)
        return expected(in,
                        hnd_say("capacity=N after open, or else N, up to %d", HND_MAX_FILL).text);
    return !*in->word || expected(in, "the end of the line");
}

static bool parse_title(parser *in) {
    uint32_t version = 0;
    if (!accept(in, "handlebench") || !accept(in, "threads") ||
        !accept_number(in, "", UINT32_MAX, &version) || *in->word)
        return expected(in, "the line '" TITLE " 1'");
    *in->cause = hnd_say("version %" PRIu32 " is newer than, or unknown to, this handlebench, "
                         "which reads version %d",
                         version, VERSION);
    return version == VERSION;
}

size_t hnd_parse_threaded_program(char *text, hnd_threaded_program *program, hnd_phrase *cause) {
    *program = (hnd_threaded_program){.capacity = 4, .refill = HND_MAX_FILL};
    bool titled = false;
    size_t number = 0;
    while (*text) {
        parser in = {program, cause, "", text};
        char *end = text + strcspn(text, "\r\n");
        text = end + (end[0] != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        in.rest[strcspn(in.rest, "#")] = '\0';
        advance(&in);
        number++;
        if (!*in.word)
            continue;
        if (!(titled ? parse_line(&in) : parse_title(&in)))
            return number;
        titled = true;
    }
    *cause = hnd_say("the program has no step for a thread");
    return hnd_count_threads(program) ? 0 : number + !number;
}

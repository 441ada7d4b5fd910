#include "host/answer.h"

#include "host/cli.h"
#include "host/declaration.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void hnd_write_answer(json_t *answer) {
    if (hnd_answer_path ? json_dump_file(answer, hnd_answer_path, JSON_COMPACT)
                        : json_dumpf(answer, stdout, JSON_COMPACT) || puts("") < 0)
        hnd_die(HND_EXIT_BAD_INPUT, "cannot write the answer: %s", strerror(errno));
    json_decref(answer);
}

json_t *hnd_json_text(const char *text) {
    json_t *string = json_string(text ? text : "");
    if (string || !text)
        return string;
    char *ascii = hnd_calloc_or_die(strlen(text) + 1, 1);
    for (size_t i = 0; text[i]; i++)
        ascii[i] = (char)(text[i] & 0x80 ? '?' : text[i]);
    string = json_string(ascii);
    free(ascii);
    return string;
}

json_t *hnd_json_u64(uint64_t value) {
    return value > INT64_MAX ? json_sprintf("%" PRIu64, value) : json_integer((json_int_t)value);
}

static json_t *names_of(uint32_t bits, const char *(*name)(uint32_t bit)) {
    json_t *names = json_array();
    for (uint32_t bit = 1; name(bit); bit <<= 1)
        if (bits & bit)
            json_array_append_new(names, json_string(name(bit)));
    return names;
}

json_t *hnd_json_declaration(const char *name, const hnd_impl *impl) {
    json_t *json = json_pack("{so so so}", "name", hnd_json_text(name), "declared_name",
                             hnd_json_text(impl->name), "summary", hnd_json_text(impl->summary));
#define ADD_NUMBER(field) json_object_set_new(json, #field, hnd_json_u64(impl->field));
    HND_NUMBER_FIELDS(ADD_NUMBER)
    json_object_set_new(json, "promises", names_of(impl->promises, hnd_promise_name));
    json_object_set_new(json, "calls", names_of(hnd_calls_of(impl), hnd_call_name));
    json_object_set_new(json, "overlaps", names_of(impl->overlaps, hnd_overlap_name));
    return json;
}

#include "infer/inference.h"

#include "host/answer.h"
#include "host/cli.h"

#include <stdlib.h>
#include <string.h>

void hnd_note_limit(hnd_inference *inference, const char *field, bool found, hnd_phrase text) {
    json_object_set_new(inference->limits, field,
                        json_pack("{sb ss}", "found", found, "text", text.text));
}

void hnd_rule_out(hnd_inference *inference, uint32_t promise, hnd_phrase why) {
    inference->subject.declared.promises &= ~promise;
    json_object_set_new(
        inference->refuted, hnd_promise_name(promise),
        json_pack("{so sn sn}", "text", hnd_json_text(why.text), "program", "file"));
}

void hnd_leave_out(hnd_inference *inference, uint32_t promise, hnd_phrase why) {
    hnd_rule_out(inference, promise, why);
    json_object_set_new(json_object_get(inference->refuted, hnd_promise_name(promise)), "untested",
                        json_true());
}

void hnd_write_inference(const hnd_inference *inference) {
    json_t *json = hnd_json_declaration(inference->subject.name, &inference->subject.declared);
    json_object_update_new(json, json_pack("{sO sO sO? sI}", "limits", inference->limits, "refuted",
                                           inference->refuted, "finding", inference->finding,
                                           "tested", (json_int_t)inference->tested));
    hnd_write_answer(json);
}

static uint64_t number_at(const json_t *json, const char *key) {
    const json_t *value = json_object_get(json, key);
    return json_is_string(value) ? strtoull(json_string_value(value), NULL, 10)
                                 : (uint64_t)json_integer_value(value);
}

static uint32_t bits_in(const json_t *names, const char *(*name_of)(uint32_t bit)) {
    uint32_t bits = 0;
    for (size_t i = 0; json_is_string(json_array_get(names, i)); i++)
        for (uint32_t bit = 1; name_of(bit); bit <<= 1)
            if (strcmp(name_of(bit), json_string_value(json_array_get(names, i))) == 0)
                bits |= bit;
    return bits;
}

void hnd_read_inference(hnd_inference *inference, const char *path) {
    json_error_t error;
    json_t *json = json_load_file(path, 0, &error);
    if (!json)
        hnd_die(HND_EXIT_BAD_INPUT, "%s: %s", path, error.text);
    hnd_impl *impl = &inference->subject.declared;
#define READ_NUMBER(field) impl->field = (__typeof__(impl->field))number_at(json, #field);
    HND_NUMBER_FIELDS(READ_NUMBER)
    impl->promises = bits_in(json_object_get(json, "promises"), hnd_promise_name);
    hnd_keep_calls(impl, bits_in(json_object_get(json, "calls"), hnd_call_name));
    inference->tested = (uint32_t)number_at(json, "tested");
    json_object_update(inference->limits, json_object_get(json, "limits"));
    json_object_update(inference->refuted, json_object_get(json, "refuted"));
    json_decref(json);
}

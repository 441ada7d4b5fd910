/* A program's result, as JSON. It goes to a file because a plug-in may print anything.
   This is the library hnd_answer: the fuzz targets build without it, and so without jansson. */
#ifndef HND_HOST_ANSWER_H
#define HND_HOST_ANSWER_H

#include <handlebench/impl.h>

#include <jansson.h>

/* Writes to the file of --answer, or else to standard output. Releases `answer`. */
void hnd_write_answer(json_t *answer);

/* NULL is "". JSON holds only UTF-8, so in any other text the bytes past ASCII become '?'. */
json_t *hnd_json_text(const char *text);

/* jansson's integers are signed, so a value past INT64_MAX becomes a string of its digits. */
json_t *hnd_json_u64(uint64_t value);

/* An entry of `list --json`. */
json_t *hnd_json_declaration(const char *name, const hnd_impl *impl);

#endif

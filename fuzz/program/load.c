#include "program/load.h"

#include "program/compose.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_FILE_BYTES = 1 << 30, SNIFFED_BYTES = 1 << 16 };

static bool refuse(hnd_load_result *result, const char *cause) {
    snprintf(result->error.text, sizeof result->error.text, "%s", cause);
    return false;
}

static bool parse_title(const char *line, hnd_load_result *result) {
    char version[16], extra = 0;
    if (sscanf(line, " handlebench program %15[0-9] %c", version, &extra) != 1)
        return refuse(result, "a text program starts with the line '" HND_TEXT_TITLE " 1'");
    if (strtoull(version, NULL, 10) == HND_TEXT_VERSION)
        return true;
    snprintf(result->error.text, sizeof result->error.text,
             "version %s is newer than, or unknown to, this handlebench, which reads version %d",
             version, HND_TEXT_VERSION);
    return false;
}

bool hnd_parse_program(hnd_program *program, char *text, size_t size, hnd_load_result *result) {
    bool titled = false;
    text[size] = '\0';
    for (char *line = text; line < text + size;) {
        char *end = line + strcspn(line, "\r\n");
        result->line++;
        if (*end == '\0' && end < text + size)
            return refuse(result, "a text program holds no zero byte");
        char *next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
        *end = '\0';
        line[strcspn(line, "#")] = '\0';
        if (line[strspn(line, " \t")]) {
            if (titled ? !hnd_parse_step(program, line, &result->error)
                       : !parse_title(line, result))
                return false;
            titled = true;
        }
        line = next;
    }
    result->line += !titled && !result->line;
    return titled || parse_title("", result);
}

/* Drops a byte order mark, and narrows UTF-16, whose other characters can only be in comments. */
static size_t to_plain_text(const char *bytes, size_t size, char *text) {
    bool little = size >= 2 && memcmp(bytes, "\xff\xfe", 2) == 0;
    bool big = size >= 2 && memcmp(bytes, "\xfe\xff", 2) == 0;
    size_t length = 0;
    if (little || big) {
        for (size_t i = 2; i + 1 < size; i += 2)
            text[length++] = (char)(bytes[i + little] ? '?' : bytes[i + big]);
    } else {
        size_t mark = size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        length = size - mark;
        memmove(text, bytes + mark, length);
    }
    text[length] = '\0';
    return length;
}

static bool starts_like_a_step(const char *line) {
    line += strspn(line, " \t");
    for (unsigned kind = 0; kind < HND_STEP_ITEM; kind++) {
        size_t length = strlen(hnd_step_word(kind));
        if (strncasecmp(line, hnd_step_word(kind), length) == 0 && strchr(" \t\r\n", line[length]))
            return true;
    }
    return strncasecmp(line, "handlebench", strlen("handlebench")) == 0;
}

/* Generous, since a damaged text program would otherwise pass as some unrelated bytes. */
static bool looks_like_text(const char *path, const char *bytes, size_t size) {
    const char *suffix = strrchr(path, '.');
    if (suffix && strcasecmp(suffix, ".txt") == 0)
        return true;
    static char start[SNIFFED_BYTES + 1];
    size_t length = to_plain_text(bytes, size < SNIFFED_BYTES ? size : SNIFFED_BYTES, start);
    for (size_t i = 0; i < length; i++)
        if ((i == 0 || start[i - 1] == '\n' || start[i - 1] == '\r') &&
            starts_like_a_step(start + i))
            return true;
    return false;
}

/* Any bytes are a program, so their version can only be in the name of their folder. */
static bool in_newer_corpus(const char *path) {
    static const char prefix[] = "seeds-v";
    const char *end = strrchr(path, '/'), *folder = end;
    while (folder && folder > path && folder[-1] != '/')
        folder--;
    return folder && strncmp(folder, prefix, strlen(prefix)) == 0 &&
           strtoull(folder + strlen(prefix), NULL, 10) > HND_BYTES_VERSION;
}

/* With one spare byte at the end. NULL, with errno set, on failure. */
static char *read_all(FILE *file, size_t *size) {
    char *bytes = NULL;
    for (size_t room = 1 << 12; room <= MAX_FILE_BYTES; room *= 2) {
        char *larger = realloc(bytes, room + 1);
        if (!larger)
            break;
        bytes = larger;
        *size += fread(bytes + *size, 1, room - *size, file);
        if (ferror(file))
            break;
        if (*size < room)
            return bytes;
        errno = EFBIG;
    }
    free(bytes);
    return NULL;
}

static bool is_too_large(FILE *file) {
    bool large = fseek(file, MAX_FILE_BYTES - 1, SEEK_SET) == 0 && fgetc(file) != EOF;
    rewind(file);
    return large;
}

bool hnd_load_program(hnd_program *program, const char *path, hnd_load_result *result) {
    *result = (hnd_load_result){0};
    FILE *file = fopen(path, "rb");
    if (!file)
        return refuse(result, strerror(errno));
    size_t size = 0;
    bool too_large = is_too_large(file);
    char *bytes = too_large ? NULL : read_all(file, &size);
    const char *cause = too_large ? "a program's file is smaller than 1 GiB" : strerror(errno);
    fclose(file);
    if (!bytes)
        return refuse(result, cause);

    bool loaded = true;
    result->was_text = looks_like_text(path, bytes, size);
    if (result->was_text)
        loaded = hnd_parse_program(program, bytes, to_plain_text(bytes, size, bytes), result);
    else if (in_newer_corpus(path))
        loaded = refuse(result, "its folder holds a newer encoding than this handlebench reads");
    else
        hnd_decode_program(program, (const uint8_t *)bytes, size);
    free(bytes);
    return loaded;
}

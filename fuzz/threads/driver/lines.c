#include "threads/driver/lines.h"

#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_users_line(const char *line) {
    const char *colon = strrchr(line, ':');
    return colon && strtol(colon + 1, NULL, 10) > 0 && strncmp(line, "/usr/include/", 13) != 0 &&
           !strstr(line, "/c++/") && !strstr(line, "/lib/clang/");
}

static hnd_phrase first_users_line(FILE *lines) {
    hnd_phrase found = {{0}};
    char line[4096];
    while (fgets(line, sizeof line, lines)) {
        char *remark = strstr(line, " (discriminator");
        *(remark ? remark : line + strcspn(line, "\n")) = '\0';
        const char *slash = strrchr(line, '/');
        if (!*found.text && is_users_line(line))
            found = hnd_say("%s", slash ? slash + 1 : line);
    }
    return found;
}

hnd_phrase hnd_say_line(const char *module, const hnd_site *site) {
    enum { OPTIONS = 4 };
    hnd_phrase found = {{0}}, addresses[HND_SITE_DEPTH];
    const char *words[OPTIONS + HND_SITE_DEPTH + 1] = {"addr2line", "--inlines", "-e", module};
    /* A return address lies just past its call. */
    for (size_t i = 0; i < HND_SITE_DEPTH && site->frames[i]; i++) {
        addresses[i] = hnd_say("%#x", (unsigned)site->frames[i] - 1);
        words[OPTIONS + i] = addresses[i].text;
    }
    int ends[2];
    if (!site->frames[0] || pipe(ends) != 0)
        return found;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    bool started = posix_spawnp(&child, words[0], &actions, NULL, (char **)words, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    FILE *lines = fdopen(ends[0], "r");
    if (lines) {
        found = first_users_line(lines);
        fclose(lines);
    }
    if (started)
        waitpid(child, NULL, 0);
    return found;
}

#include "tests/fuzz/trial.h"

#include <assert.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/folder.h"

static char folder[PATH_MAX / 2]; /* empty between trials */

/* The linker puts these two in place of bte_memory_limit and fopen. */
double small_memory(void) __asm__("__wrap_bte_memory_limit");
FILE *open_in_folder(const char *path, const char *mode) __asm__("__wrap_fopen");
FILE *open_anywhere(const char *path, const char *mode) __asm__("__real_fopen");

/* A few bytes may ask for a valid mesh that takes minutes to build. */
double small_memory(void)
{
    return 1e6;
}

/* Inputs name further files, which must not be the machine's. */
FILE *open_in_folder(const char *path, const char *mode)
{
    if (*folder && *mode == 'r' && (strncmp(path, folder, strlen(folder)) != 0 || strstr(path, "/../"))) {
        errno = EACCES;
        return NULL;
    }
    return open_anywhere(path, mode);
}

static void write_file(const char *name, const char *start, const char *end)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (strchr(name, '/'))
        bte_make_folder(dirname(path));
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    assert(file);
    fwrite(start, 1, end - start, file);
    fclose(file);
}

static void write_files(const struct parser *parser, const char *input, const char *end)
{
    const char *name = parser->files[0], *start = input;
    assert(name);
    for (const char *mark = input; (mark = memmem(mark, end - mark, "@@ ", 3)); mark++)
        for (const char *const *next = parser->files; *next; next++) {
            const size_t length = strlen(*next);
            if ((size_t)(end - mark) < length + 4 || memcmp(mark + 3, *next, length) != 0 ||
                mark[3 + length] != '\n')
                continue;
            write_file(name, start, mark);
            name = *next;
            start = mark + length + 4;
        }
    write_file(name, start, end);
}

static void remove_files(const struct parser *parser)
{
    char path[PATH_MAX];
    for (const char *const *name = parser->files; *name; name++) {
        snprintf(path, sizeof path, "%s/%s", folder, *name);
        if (unlink(path) == 0 && strchr(*name, '/'))
            rmdir(dirname(path));
    }
    rmdir(folder);
    *folder = '\0';
}

int run_trial(const struct parser *parser, const char *input, size_t size, struct bte_error *err)
{
    const char *scratch = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/starbte-fuzz-XXXXXX", scratch ? scratch : P_tmpdir);
    const char *made = mkdtemp(folder);
    assert(made);
    write_files(parser, input, input + size);
    const int status = parser->read(folder, err);
    const bool has_place =
        status == BTE_BAD_INPUT && (strstr(err->message, folder) || strncmp(err->message, "--set ", 6) == 0);
    remove_files(parser);
    if (status != BTE_OK && !has_place) {
        fprintf(stderr, "status %d: %s\n", status, err->message);
        abort();
    }
    return status;
}

/* A file in memory, read as lines, numbers or bytes, that knows which line it is on. */
#ifndef BTE_BASE_TEXT_H
#define BTE_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/limits.h"

struct bte_text {
    struct bte_place place; /* of the item read last */
    long cursor_line;
    char *bytes; /* owned; *end is a NUL */
    char *cursor, *end;
};

/* Closes a zero-initialised local on every way out of its scope. */
#define BTE_SCOPED_TEXT __attribute__((cleanup(bte_text_close))) struct bte_text

/* Borrows `path`. A file that cannot be read is blamed on `named_at`, where the user named it. */
int bte_text_open(struct bte_text *text, const char *path, struct bte_file_limit limit,
                  struct bte_place named_at, struct bte_error *err);

/* As if the bytes were in a file of this name, which it borrows. */
int bte_text_copy(struct bte_text *text, const char *name, const char *bytes, size_t size,
                  struct bte_file_limit limit, struct bte_error *err);
void bte_text_close(struct bte_text *text);

/* The rest of the current line, terminated in place and without its line end; NULL after the last. */
char *bte_text_line(struct bte_text *text);

/* Skips white space; true if nothing else is left. */
bool bte_text_at_end(struct bte_text *text);

/* Each reads the next item. `what` names it for messages, such as "a node tag". */
int bte_text_integer(struct bte_text *text, const char *what, int64_t *value, struct bte_error *err);
int bte_text_number(struct bte_text *text, const char *what, double *value, struct bte_error *err);
int bte_text_bytes(struct bte_text *text, const char *what, void *value, size_t size, struct bte_error *err);

/* True if all of `word` is one finite number. */
bool bte_parse_number(const char *word, double *value);

/* True if `length` characters are one number. Also reads NaN, 1.0D-3, and 0.1-100 for 0.1E-100. */
bool bte_parse_fortran(const char *word, size_t length, double *value);

/* Strips white space from both ends, in place. */
char *bte_trim(char *string);

#endif

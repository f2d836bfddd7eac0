/* One of GiftBTE's input files, as lines of words. In some, a line with a key has its value on the next. */
#ifndef BTE_SOLVER_CONVERT_GIFTBTE_LISTING_H
#define BTE_SOLVER_CONVERT_GIFTBTE_LISTING_H

#include "base/notice.h"
#include "base/text.h"

struct bte_line {
    struct bte_place place;
    const char *text; /* trimmed */
    const char *key;  /* NULL unless bte_mark_keys found one */
};

struct bte_listing {
    char *path;
    struct bte_text text;
    int n_lines;
    struct bte_line *lines; /* the blank ones too */
};

/* Frees a zero-initialised local on every way out of its scope. */
#define BTE_SCOPED_LISTING __attribute__((cleanup(bte_listing_free))) struct bte_listing

/* Copies `path`. A file with no words is refused. */
int bte_listing_read(struct bte_listing *listing, const char *path, struct bte_place named_at,
                     struct bte_error *err);
void bte_listing_free(struct bte_listing *listing);

/* The first line with words that has this index or a later one; NULL if there is none. */
const struct bte_line *bte_row_from(const struct bte_listing *listing, long index);
const struct bte_line *bte_row_after(const struct bte_listing *listing, const struct bte_line *line);

/* Marks the lines that hold one of `keys`, a NULL-terminated list, and no '!'. Warns of unknown keys. */
int bte_mark_keys(struct bte_listing *listing, const char *const keys[], const struct bte_listener *listener,
                  struct bte_error *err);

/* The line after the key's last occurrence; NULL if there is none. */
const struct bte_line *bte_key_value(const struct bte_listing *listing, const char *key);
int bte_require_value(const struct bte_listing *listing, const char *key, const struct bte_line **line,
                      struct bte_error *err);

/* The one of `words`, a NULL-terminated list, that comes first in a text; NULL if it has none. */
const char *bte_first_of(const char *text, const char *const words[]);

bool bte_starts_with_number(const struct bte_line *line);

/* Each reads a line's word of this index, which `what` names. A NULL line leaves the value at its default. */
int bte_word_text(const struct bte_line *line, int index, const char *what, char **text,
                  struct bte_error *err);
int bte_word_number(const struct bte_line *line, int index, const char *what, double *value,
                    struct bte_error *err);
int bte_word_integer(const struct bte_line *line, int index, const char *what, int least, int most,
                     int *value, struct bte_error *err);
int bte_word_choice(const struct bte_line *line, int index, const char *what, const char *const choices[],
                    int *choice, struct bte_error *err);

#endif

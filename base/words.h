/* What users write, as text that knows where it stands, and its conversion to values. */
#ifndef BTE_BASE_WORDS_H
#define BTE_BASE_WORDS_H

#include <stddef.h>

#include "base/error.h"

/* A NULL-terminated list of names. */
#define BTE_NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* It borrows its strings. */
struct bte_word {
    const char *text; /* NULL if it was not given */
    const char *key;  /* what messages call it */
    struct bte_place place;
};

struct bte_words {
    int count;
    struct bte_word *items; /* the owner frees them */
};

enum bte_range { BTE_ANY, BTE_POSITIVE, BTE_FRACTION };

/* A word that was not given leaves the value at its default. */
int bte_to_number(struct bte_word word, enum bte_range range, double *value, struct bte_error *err);
int bte_to_integer(struct bte_word word, int least, int most, int *value, struct bte_error *err);
int bte_to_choice(struct bte_word word, const char *const choices[], int *index, struct bte_error *err);

/* Its index, or -1. */
int bte_find_name(const char *const names[], const char *name);

/* With commas between them, cut short where they do not fit. */
void bte_list_names(const char *const names[], char *text, size_t size);

/* Rejects a word that is not among `known`, suggesting the nearest or else listing them. */
int bte_reject_unknown(struct bte_word word, const char *const known[], struct bte_error *err);

#endif

#include "solver/convert/giftbte/listing.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"
#include "base/words.h"

int bte_listing_read(struct bte_listing *listing, const char *path, struct bte_place named_at,
                     struct bte_error *err)
{
    BTE_TRY(bte_format(&listing->path, err, "%s", path));
    BTE_TRY(bte_text_open(&listing->text, listing->path, BTE_DATA_FILE, named_at, err));
    for (char *text; (text = bte_text_line(&listing->text));) {
        const struct bte_line line = {.place = listing->text.place, .text = bte_trim(text)};
        BTE_APPEND(listing->lines, listing->n_lines, line, err);
    }
    return bte_row_from(listing, 0) ? BTE_OK : BTE_REJECT(err, listing->text.place, "the file is empty");
}

void bte_listing_free(struct bte_listing *listing)
{
    bte_text_close(&listing->text);
    free(listing->lines);
    free(listing->path);
}

const struct bte_line *bte_row_from(const struct bte_listing *listing, long index)
{
    for (; index < listing->n_lines; index++)
        if (*listing->lines[index].text)
            return &listing->lines[index];
    return NULL;
}

const struct bte_line *bte_row_after(const struct bte_listing *listing, const struct bte_line *line)
{
    return bte_row_from(listing, line - listing->lines + 1);
}

const char *bte_first_of(const char *text, const char *const words[])
{
    for (; *text; text++)
        for (const char *const *word = words; *word; word++)
            if (strncmp(text, *word, strlen(*word)) == 0)
                return *word;
    return NULL;
}

/* Such as "Name=" and "Name :". */
static bool looks_like_key(const char *text)
{
    if (!isalpha((unsigned char)*text))
        return false;
    while (isalnum((unsigned char)*text) || *text == '_' || isblank((unsigned char)*text))
        text++;
    return *text == '=' || *text == ':';
}

int bte_mark_keys(struct bte_listing *listing, const char *const keys[], const struct bte_listener *listener,
                  struct bte_error *err)
{
    for (int n = 0; n < listing->n_lines; n++) {
        struct bte_line *line = &listing->lines[n];
        if (strchr(line->text, '!'))
            continue;
        line->key = bte_first_of(line->text, keys);
        if (!line->key && looks_like_key(line->text))
            bte_notify(listener, line->place, "'%.*s' is not a key of this file, so it is ignored",
                       (int)strcspn(line->text, "=:"), line->text);
        if (!line->key)
            continue;
        const struct bte_line *value = bte_row_after(listing, line);
        if (!value || looks_like_key(value->text))
            return BTE_REJECT(err, line->place, "%s has no value; GiftBTE reads it from the next line",
                              line->key);
        n = (int)(value - listing->lines); /* a file's name may hold a key */
    }
    return BTE_OK;
}

const struct bte_line *bte_key_value(const struct bte_listing *listing, const char *key)
{
    for (int n = listing->n_lines - 1; n >= 0; n--)
        if (listing->lines[n].key && strcmp(listing->lines[n].key, key) == 0)
            return bte_row_from(listing, n + 1);
    return NULL;
}

int bte_require_value(const struct bte_listing *listing, const char *key, const struct bte_line **line,
                      struct bte_error *err)
{
    *line = bte_key_value(listing, key);
    return *line ? BTE_OK : BTE_REJECT(err, ((struct bte_place){listing->path, 0}), "%s is missing", key);
}

bool bte_starts_with_number(const struct bte_line *line)
{
    return isdigit((unsigned char)line->text[strspn(line->text, "+-.") > 0]);
}

int bte_word_text(const struct bte_line *line, int index, const char *what, char **text,
                  struct bte_error *err)
{
    if (!line)
        return BTE_OK;
    const char *word = line->text;
    for (int skipped = 0; skipped < index; skipped++) {
        word += strcspn(word, " \t");
        word += strspn(word, " \t");
    }
    if (!*word)
        return BTE_REJECT(err, line->place, "the row ends before %s", what);
    return bte_format(text, err, "%.*s", (int)strcspn(word, " \t"), word);
}

int bte_word_number(const struct bte_line *line, int index, const char *what, double *value,
                    struct bte_error *err)
{
    BTE_SCOPED char *word = NULL;
    BTE_TRY(bte_word_text(line, index, what, &word, err));
    return line ? bte_to_number((struct bte_word){word, what, line->place}, BTE_ANY, value, err) : BTE_OK;
}

int bte_word_integer(const struct bte_line *line, int index, const char *what, int least, int most,
                     int *value, struct bte_error *err)
{
    BTE_SCOPED char *word = NULL;
    BTE_TRY(bte_word_text(line, index, what, &word, err));
    return line ? bte_to_integer((struct bte_word){word, what, line->place}, least, most, value, err)
                : BTE_OK;
}

int bte_word_choice(const struct bte_line *line, int index, const char *what, const char *const choices[],
                    int *choice, struct bte_error *err)
{
    BTE_SCOPED char *word = NULL;
    BTE_TRY(bte_word_text(line, index, what, &word, err));
    return line ? bte_to_choice((struct bte_word){word, what, line->place}, choices, choice, err) : BTE_OK;
}

#include "base/words.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

enum { MAX_COMPARED = 64 };

/* Letters to insert, remove, change or swap, whatever their case. */
static int edit_distance(const char *a, const char *b)
{
    const int n = (int)strnlen(a, MAX_COMPARED), m = (int)strnlen(b, MAX_COMPARED);
    int cost[MAX_COMPARED + 1][MAX_COMPARED + 1] = {{0}};
    for (int i = 0; i <= n; i++)
        for (int j = 0; j <= m; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const int change = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] = BTE_MIN(cost[i - 1][j - 1] + change, BTE_MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = BTE_MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[n][m];
}

void bte_list_names(const char *const names[], char *text, size_t size)
{
    text[0] = '\0';
    for (int n = 0; names[n]; n++) {
        const size_t used = strlen(text);
        snprintf(text + used, size - used, "%s%s", n > 0 ? ", " : "", names[n]);
    }
}

int bte_reject_unknown(struct bte_word word, const char *const known[], struct bte_error *err)
{
    const char *nearest = NULL;
    int best = (int)strnlen(word.text, MAX_COMPARED) / 3 + 1;
    for (int k = 0; known[k]; k++)
        if (edit_distance(word.text, known[k]) < best) {
            best = edit_distance(word.text, known[k]);
            nearest = known[k];
        }
    if (nearest)
        return BTE_REJECT(err, word.place, "unknown %s '%.100s'; did you mean '%s'?", word.key, word.text,
                          nearest);
    char choices[400];
    bte_list_names(known, choices, sizeof choices);
    return BTE_REJECT(err, word.place, "unknown %s '%.100s'; the choices are: %s", word.key, word.text,
                      choices);
}

int bte_find_name(const char *const names[], const char *name)
{
    for (int n = 0; names[n]; n++)
        if (strcmp(names[n], name) == 0)
            return n;
    return -1;
}

int bte_to_number(struct bte_word word, enum bte_range range, double *value, struct bte_error *err)
{
    if (!word.text)
        return BTE_OK;
    if (!bte_parse_number(word.text, value))
        return BTE_REJECT(err, word.place, "%s must be a number in SI units, such as 1.5e-9, not '%.100s'",
                          word.key, word.text);
    if (range == BTE_POSITIVE && *value <= 0)
        return BTE_REJECT(err, word.place, "%s must be positive, not %s", word.key, word.text);
    if (range == BTE_FRACTION && (*value < 0 || *value > 1))
        return BTE_REJECT(err, word.place, "%s must be from 0 to 1, not %s", word.key, word.text);
    return BTE_OK;
}

int bte_to_integer(struct bte_word word, int least, int most, int *value, struct bte_error *err)
{
    if (!word.text)
        return BTE_OK;
    double number;
    if (!bte_parse_number(word.text, &number) || number != floor(number) || number < least || number > most)
        return BTE_REJECT(err, word.place, "%s must be a whole number from %d to %d, not '%.100s'", word.key,
                          least, most, word.text);
    *value = (int)number;
    return BTE_OK;
}

int bte_to_choice(struct bte_word word, const char *const choices[], int *index, struct bte_error *err)
{
    if (!word.text)
        return BTE_OK;
    *index = bte_find_name(choices, word.text);
    return *index >= 0 ? BTE_OK : bte_reject_unknown(word, choices, err);
}

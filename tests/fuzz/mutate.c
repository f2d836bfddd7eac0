/* Usage: mutate SEEDS
 *
 * Every parser accepts its seeds, and survives the same random changes to them at each run. */
#include "tests/unit/support.h"

#include <ctype.h>
#include <glob.h>

#include "base/text.h"
#include "tests/fuzz/trial.h"

enum { TRIALS_OF_PARSER = 400, MAX_GROWTH = 64 };

static const char *seeds;

static size_t pick(uint64_t *random, size_t count)
{
    return (size_t)((next_random(random) + 1) / 2 * (double)count);
}

/* Replaces a few bytes by a telling word or a piece of the seed, or cuts it short. Returns the new size. */
static size_t mutate(const char *seed, size_t size, uint64_t *random, char *mutant)
{
    static const char *const words[] = {"",           "0",           "-1", "1e308", "1e-320", "nan",
                                        "2147483647", "99999999999", "\n", "\"",    "[",      ",",
                                        "#",          "\xFF",        "*a", " "};
    size_t start = pick(random, size), end = start + pick(random, 2);
    if (pick(random, 2)) { /* a whole number or name */
        while (start > 0 && isalnum((unsigned char)seed[start - 1]))
            start--;
        while (isalnum((unsigned char)seed[end]))
            end++;
    }
    const size_t kind = pick(random, 8), from = pick(random, size);
    const char *piece = kind == 0 ? seed + from : words[pick(random, BTE_COUNT(words))];
    const size_t length = kind == 0 ? pick(random, BTE_MIN(size - from, MAX_GROWTH)) : strlen(piece);
    const size_t n_kept = kind == 1 ? 0 : size - end;
    memcpy(mempcpy(mempcpy(mutant, seed, start), piece, length), seed + end, n_kept);
    return start + length + n_kept;
}

static int count_refusals(const struct parser *parser, const char *path, size_t n_trials, uint64_t *random)
{
    BTE_SCOPED_TEXT seed = {0};
    assert_ok(bte_text_open(&seed, path, BTE_DATA_FILE, BTE_NOWHERE, &err));
    const size_t size = seed.end - seed.bytes;
    if (run_trial(parser, seed.bytes, size, &err) != BTE_OK)
        stop_test("%s: %s", path, err.message);
    BTE_SCOPED char *mutant = bte_allocate(size + MAX_GROWTH, 1, &err);
    int n_refused = 0;
    for (; mutant && n_trials > 0; n_trials--)
        n_refused += run_trial(parser, mutant, mutate(seed.bytes, size, random, mutant), &err) != BTE_OK;
    return n_refused;
}

static void survives_mutations(void **state)
{
    const struct parser *parser = *state;
    BTE_SCOPED char *pattern = NULL;
    glob_t found;
    assert_ok(bte_format(&pattern, &err, "%s/%s/*", seeds, parser->name));
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    uint64_t random = 1;
    int n_refused = 0;
    for (size_t s = 0; s < found.gl_pathc; s++)
        n_refused += count_refusals(parser, found.gl_pathv[s], TRIALS_OF_PARSER / found.gl_pathc, &random);
    globfree(&found);
    assert_in_range(n_refused, TRIALS_OF_PARSER / 20, TRIALS_OF_PARSER * 19 / 20);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return 2;
    seeds = argv[1];
    prepare_parsers();
    int n_failed = 0;
    for (const struct parser *parser = parsers; parser->name; parser++) {
        const struct CMUnitTest tests[] = {
            {parser->name, survives_mutations, .initial_state = (void *)parser}};
        n_failed += cmocka_run_group_tests(tests, NULL, NULL);
    }
    release_parsers();
    return n_failed;
}

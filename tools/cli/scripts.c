#include "tools/cli/scripts.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/cli/signals.h"

struct script {
    const char *name; /* NULL for plot.py, beside which the others lie */
    const char *product;
};

static void replace_name(char path[PATH_MAX], const char *name)
{
    char *slash = strrchr(path, '/'), *start = slash ? slash + 1 : path;
    snprintf(start, PATH_MAX - (start - path), "%s", name);
}

static void find_script(struct script script, char path[PATH_MAX])
{
    const char *chosen = getenv("STARBTE_PLOT_SCRIPT");
    if (chosen || !realpath("/proc/self/exe", path))
        snprintf(path, PATH_MAX, "%s", chosen ? chosen : STARBTE_PLOT_SCRIPT);
    else
        replace_name(path, STARBTE_PLOT_SCRIPT);
    if (script.name)
        replace_name(path, script.name);
}

static enum starbte_status spawn(struct script script, const char *const words[])
{
    pid_t child;
    int outcome;
    fflush(stdout);
    const int failure = posix_spawnp(&child, words[0], NULL, NULL, (char *const *)words, environ);
    if (failure) {
        fprintf(stderr, "starbte: %s need Python, but %s cannot be run: %s; STARBTE_PYTHON names another\n",
                script.product, words[0], strerror(failure));
        return STARBTE_FAILED;
    }
    share_signals_with(child);
    const bool ended = waitpid(child, &outcome, 0) == child;
    share_signals_with(0);
    return ended && WIFEXITED(outcome) ? WEXITSTATUS(outcome) : STARBTE_FAILED;
}

static enum starbte_status run_script(struct script script, const struct words *options, const char *operand)
{
    char path[PATH_MAX];
    find_script(script, path);
    if (access(path, R_OK) != 0) {
        fprintf(stderr, "starbte: %s need the script %s, which cannot be read: %s; install StarBTE again\n",
                script.product, path, strerror(errno));
        return STARBTE_FAILED;
    }
    const char *python = getenv("STARBTE_PYTHON"), *items[options->count + 5];
    struct words words = {0, items};
    add_word(&words, python ? python : STARBTE_DEFAULT_PYTHON);
    add_word(&words, path);
    for (int o = 0; o < options->count; o++)
        add_word(&words, options->items[o]);
    add_word(&words, "--");
    add_word(&words, operand);
    add_word(&words, NULL);
    return spawn(script, items);
}

enum starbte_status plot(const char *folder, const struct words *drawing)
{
    const int n_options = drawing->count / 2;
    char joined[n_options + 1][PATH_MAX];
    const char *items[n_options + 1];
    struct words options = {0, items};
    for (int o = 0; o < n_options; o++) {
        snprintf(joined[o], PATH_MAX, "%s=%s", drawing->items[2 * o], drawing->items[2 * o + 1]);
        add_word(&options, joined[o]);
    }
    return run_script((struct script){NULL, "pictures"}, &options, folder);
}

enum starbte_status convert_mesh(const char *mesh, const char *output, bool force)
{
    char joined[sizeof "--output=" + strlen(output)];
    snprintf(joined, sizeof joined, "--output=%s", output);
    const struct words options = {force ? 2 : 1, (const char *[]){joined, "--force"}};
    return run_script((struct script){"convert.py", "conversions"}, &options, mesh);
}

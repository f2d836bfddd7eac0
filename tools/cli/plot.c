#include "tools/cli/plot.h"

#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/cli/signals.h"

static const char *find_script(char path[PATH_MAX])
{
    const char *chosen = getenv("STARBTE_PLOT_SCRIPT");
    if (chosen || !realpath("/proc/self/exe", path))
        return chosen ? chosen : STARBTE_PLOT_SCRIPT;
    char *name = strrchr(path, '/') + 1;
    snprintf(name, PATH_MAX - (name - path), "%s", STARBTE_PLOT_SCRIPT);
    return path;
}

static enum starbte_status spawn(const char *const words[])
{
    pid_t child;
    int outcome;
    fflush(stdout);
    const int failure = posix_spawnp(&child, words[0], NULL, NULL, (char *const *)words, environ);
    if (failure) {
        fprintf(stderr,
                "starbte: pictures need Python, but %s cannot be run: %s; STARBTE_PYTHON names another\n",
                words[0], strerror(failure));
        return STARBTE_FAILED;
    }
    share_signals_with(child);
    const bool ended = waitpid(child, &outcome, 0) == child;
    share_signals_with(0);
    return ended && WIFEXITED(outcome) ? WEXITSTATUS(outcome) : STARBTE_FAILED;
}

enum starbte_status plot(const char *folder, const struct words *drawing)
{
    const int n_options = drawing->count / 2;
    char script[PATH_MAX], options[n_options + 1][PATH_MAX];
    const char *python = getenv("STARBTE_PYTHON"), *items[n_options + 5];
    struct words words = {0, items};
    add_word(&words, python ? python : STARBTE_DEFAULT_PYTHON);
    add_word(&words, find_script(script));
    for (int o = 0; o < n_options; o++) {
        snprintf(options[o], PATH_MAX, "%s=%s", drawing->items[2 * o], drawing->items[2 * o + 1]);
        add_word(&words, options[o]);
    }
    add_word(&words, "--");
    add_word(&words, folder);
    add_word(&words, NULL);
    return spawn(items);
}

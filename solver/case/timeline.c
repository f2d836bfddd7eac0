/* When a case starts and ends, and from what. */
#include <string.h>

#include "base/text.h"
#include "solver/case/readers.h"

static int read_start(struct bte_case *spec, const struct bte_yaml_node *node, struct bte_error *err)
{
    if (spec->arrays[BTE_START_ARRAY].values)
        return BTE_OK;
    BTE_TRY(bte_read_word(node, &spec->start.name, err));
    return node ? bte_read_path(node, spec->file, &spec->start.folder, err) : BTE_OK;
}

static int read_initial_temperature(struct bte_case *spec, const struct bte_yaml_node *node,
                                    struct bte_error *err)
{
    if (bte_yaml_get(node, "result")) {
        BTE_TRY(bte_expect_map(node, BTE_NAMES("result"), err));
        return read_start(spec, bte_yaml_get(node, "result"), err);
    }
    return bte_read_formula(node, spec->file, &spec->time.initial_temperature, err);
}

/* Programs that write YAML turn "off" into "false". */
static int read_tolerance(struct bte_timeline *time, const struct bte_yaml_node *node, struct bte_error *err)
{
    struct bte_word word;
    BTE_TRY(bte_read_word(node, &word, err));
    const char *text = word.text ? word.text : "auto";
    if (strcasecmp(text, "off") == 0 || strcasecmp(text, "false") == 0)
        time->control = BTE_FIXED_STEPS;
    else if (strcasecmp(text, "auto") == 0)
        time->control = BTE_RELATIVE_TOLERANCE;
    else if (bte_parse_number(text, &time->tolerance) && time->tolerance > 0)
        time->control = BTE_ABSOLUTE_TOLERANCE;
    else
        return BTE_REJECT(err, word.place,
                          "tolerance must be a positive number of kelvins, 'auto' or 'off', not '%.100s'",
                          text);
    return BTE_OK;
}

int bte_read_timeline(struct bte_case *spec, const struct bte_yaml_node *root, struct bte_error *err)
{
    const struct bte_yaml_node *node = bte_yaml_get(root, "time"), *end, *step = bte_yaml_get(node, "step"),
                               *tolerance = bte_yaml_get(node, "tolerance"),
                               *start = bte_yaml_get(bte_yaml_get(root, "solver"), "start"),
                               *interval = bte_yaml_get(bte_yaml_get(root, "output"), "interval"),
                               *mean = bte_yaml_get(root, "mean_temperature");
    if (!node && interval)
        return BTE_REJECT(err, interval->place, "only a transient case, one with 'time', has an interval");
    if (!node)
        return read_start(spec, start, err);
    if (start || mean)
        return BTE_REJECT(err, (start ? start : mean)->place,
                          "a transient case takes no '%s'; it starts from time.initial_temperature",
                          (start ? start : mean)->key);

    struct bte_timeline *time = &spec->time;
    BTE_TRY(bte_expect_map(node, BTE_NAMES("end", "step", "tolerance", "initial_temperature"), err));
    BTE_TRY(bte_require(node, "end", &end, err));
    BTE_TRY(bte_read_number(end, BTE_POSITIVE, &time->end, err));
    time->end_place = end->place;
    BTE_TRY(read_tolerance(time, tolerance, err));
    time->has_step = step != NULL;
    if (!step && (!tolerance || time->control == BTE_FIXED_STEPS))
        return BTE_REJECT(err, node->place,
                          "time needs a 'step', or a 'tolerance' by which to choose the steps");
    time->step = time->frame_interval = time->end / 10;
    BTE_TRY(bte_read_number(step, BTE_POSITIVE, &time->step, err));
    BTE_TRY(bte_read_number(interval, BTE_POSITIVE, &time->frame_interval, err));
    if (step && time->step < 1e-9 * time->end)
        return BTE_REJECT(err, step->place,
                          "reaching the end at %g s would take over a billion steps; times are in seconds",
                          time->end);
    if (interval && time->frame_interval < 1e-9 * time->end)
        return BTE_REJECT(err, interval->place,
                          "there would be over a billion frames before the end at %g s; times are in seconds",
                          time->end);
    return read_initial_temperature(spec, bte_yaml_get(node, "initial_temperature"), err);
}

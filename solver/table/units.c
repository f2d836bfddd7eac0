#include "solver/table/units.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"

/* Micro and the angstrom each have two code points. */
static const struct {
    const char *name, *spellings;
    double metres;
} lengths[] = {
    {"m", "m|metre|metres|meter|meters", 1},
    {"cm", "cm", 1e-2},
    {"mm", "mm", 1e-3},
    {"um", "um|\u00B5m|\u03BCm|micron|microns|micrometre|micrometres|micrometer|micrometers", 1e-6},
    {"nm", "nm|nanometre|nanometres|nanometer|nanometers", 1e-9},
    {"angstrom", "\u00C5|\u212B|angstrom|angstroms", 1e-10},
    {"pm", "pm", 1e-12},
};

void bte_simplify(const char *text, const char *stop, char simple[BTE_MAX_HEADING])
{
    int length = 0;
    for (; *text && !strchr(stop, *text) && length + 1 < BTE_MAX_HEADING; text++)
        if (isalnum((unsigned char)*text) || *text == '/' || (unsigned char)*text > 127)
            simple[length++] = (char)tolower((unsigned char)*text);
    simple[length] = '\0';
}

static bool is_spelt(const char *text, const char *spellings)
{
    char written[BTE_MAX_HEADING], allowed[BTE_MAX_HEADING];
    bte_simplify(text, "@", written);
    for (const char *unit = spellings; unit; unit = strchr(unit + 1, '|')) {
        bte_simplify(unit + (*unit == '|'), "|", allowed);
        if (strcmp(written, allowed) == 0)
            return true;
    }
    return false;
}

static const char *after_name(const char *text)
{
    const char *bracket = strpbrk(text, "([");
    return bracket ? bracket : text;
}

static struct bte_length_unit find_length(const char *text, long line)
{
    for (int u = 0; u < BTE_COUNT(lengths); u++)
        if (is_spelt(after_name(text), lengths[u].spellings))
            return (struct bte_length_unit){lengths[u].name, lengths[u].metres, line};
    return (struct bte_length_unit){0};
}

bool bte_is_length_unit(const char *text)
{
    return find_length(text, 0).name != NULL;
}

static int take_length(const struct bte_column *column, const char *text, struct bte_place place,
                       struct bte_length_unit *length, struct bte_error *err)
{
    const struct bte_length_unit stated = find_length(text, place.line);
    if (!stated.name)
        return BTE_REJECT(err, place,
                          "the unit of %s must be m, cm, mm, um, nm, angstrom or pm, not '%.40s'; for any "
                          "other, leave it out and give the 'scale'",
                          column->name, after_name(text));
    if (length->name && length->name != stated.name)
        return BTE_REJECT(err, place, "%s is in %s here, but in %s on line %ld", column->name, stated.name,
                          length->name, length->line);
    *length = stated;
    return BTE_OK;
}

static int reject_unit(const struct bte_column *column, const char *heading, struct bte_place place,
                       struct bte_error *err)
{
    return BTE_REJECT(err, place, "'%.60s' must be in %.*s; convert the column", heading,
                      (int)strcspn(column->unit, "|"), column->unit);
}

int bte_take_unit(const struct bte_column *column, const char *text, struct bte_place place,
                  struct bte_length_unit *length, struct bte_error *err)
{
    const char *unit = after_name(text);
    if (unit[strspn(unit, "([-]) ")] == '\0')
        return BTE_OK;
    if (!column->unit)
        return take_length(column, text, place, length, err);
    if (is_spelt(unit, column->unit))
        return BTE_OK;
    if (unit > text)
        return reject_unit(column, text, place, err);
    return BTE_REJECT(err, place, "%s must be a number, or its unit %.*s, not '%.40s'", column->name,
                      (int)strcspn(column->unit, "|"), column->unit, text);
}

static bool shows_unit(const char *heading)
{
    static const char *const signs[] = {"/",   "°",   "wper", "wm2",  "wm3",    "wcm",
                                        "wmm", "wum", "wnm",  "degc", "celsius"};
    char simple[BTE_MAX_HEADING];
    bte_simplify(heading, "@", simple);
    for (int s = 0; s < BTE_COUNT(signs); s++)
        if (strstr(simple, signs[s]))
            return true;
    return false;
}

int bte_take_heading_unit(const struct bte_column *column, const char *heading, struct bte_place place,
                          struct bte_length_unit *length, struct bte_error *err)
{
    if (strpbrk(heading, "(["))
        return bte_take_unit(column, heading, place, length, err);
    const char *const breaks = " _/,";
    if (!column->unit) {
        const char *rest = heading + strcspn(heading, breaks);
        return bte_take_unit(column, rest + strspn(rest, breaks), place, length, err);
    }
    for (const char *rest = heading; (rest = strpbrk(rest, breaks));)
        if (is_spelt(++rest, column->unit))
            return BTE_OK;
    return shows_unit(heading) ? reject_unit(column, heading, place, err) : BTE_OK;
}

bool bte_find_declared_unit(const char *line, char unit[BTE_MAX_HEADING])
{
    static const char *const leads[] = {"unit", "units", "coordinates in", "positions in", "lengths in"};
    for (const char *at = line; *at; at++)
        for (int l = 0; l < BTE_COUNT(leads); l++) {
            if (strncasecmp(at, leads[l], strlen(leads[l])) != 0)
                continue;
            const char *rest = at + strlen(leads[l]);
            const size_t gap = strspn(rest, " \t:=,;\"([");
            bte_simplify(rest + gap, " \t,;", unit);
            const bool is_comsol = at - line >= 7 && strncmp(at - 7, "Length unit:", 12) == 0;
            if (gap > 0 && (is_comsol || bte_is_length_unit(unit)))
                return true;
        }
    return false;
}

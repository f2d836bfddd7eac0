#include "solver/table/fields.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

bool bte_starts_comment(const char *text)
{
    if (*text != '#')
        return false;
    const size_t length = strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return strncmp(text, "#N/A", 4) != 0 &&
           !(length > 0 && (text[1 + length] == '!' || text[1 + length] == '?'));
}

void bte_cut_comment(char *line)
{
    for (bool quoted = false; (line = strpbrk(line, "#\"")); line++) {
        quoted ^= *line == '"';
        if (!quoted && bte_starts_comment(line)) {
            *line = '\0';
            return;
        }
    }
}

/* Turns the field's quotes into spaces on the way. */
static char *find_end(char *at, char separator)
{
    for (bool quoted = false, bracketed = false; *at; at++) {
        if (*at == '"') {
            quoted = !quoted;
            *at = ' ';
        } else if (*at == '(' || *at == '[' || *at == ')' || *at == ']') {
            bracketed = *at == '(' || *at == '[';
        } else if (quoted || bracketed) {
            continue;
        } else if (separator == ' ' && isblank((unsigned char)*at)) {
            char *next = at + strspn(at, " \t");
            if (*next != '(' && *next != '[')
                break;
            at = next - 1;
        } else if (*at == separator) {
            break;
        }
    }
    return at;
}

void bte_split_fields(char *line, char separator, struct bte_fields *fields)
{
    for (size_t n = strlen(line); n > 0 && strchr(" \t,;", line[n - 1]); n--)
        line[n - 1] = '\0';
    fields->count = 0;
    for (char *at = line; at && fields->count < BTE_MAX_FIELDS;) {
        char *start = at + strspn(at, separator == '\t' ? " " : " \t"), *end = find_end(start, separator);
        at = *end ? end + 1 : NULL;
        *end = '\0';
        fields->items[fields->count++] = bte_trim(start);
    }
    while (fields->count > 0 && fields->items[fields->count - 1][0] == '\0')
        fields->count--;
}

/* Fortran drops the letter only from an exponent of three digits, so 1-5 is a range and 2024-01 a date. */
static bool has_stray_sign(const char *number)
{
    const char *sign = strpbrk(number + (*number != '\0'), "+-");
    return sign && isdigit((unsigned char)sign[-1]) && !(strchr(number, '.') && strlen(sign) == 4);
}

bool bte_parse_field(const char *field, double *value)
{
    char plain[64];
    const size_t length = strnlen(field, sizeof plain);
    if (length == sizeof plain)
        return false;
    char *comma = strchr(memcpy(plain, field, length + 1), ',');
    if (comma)
        *comma = '.';
    return !has_stray_sign(plain) && bte_parse_fortran(plain, length, value) && isfinite(*value);
}

bool bte_field_is_nan(const char *field)
{
    return strcasecmp(field + (*field == '-'), "nan") == 0;
}

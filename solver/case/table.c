#include "solver/case/table.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

enum { MAX_FIELDS = 256, MAX_NAME = 64, ABSENT = -1 };

struct fields {
    int count;
    char *items[MAX_FIELDS];
};

struct reader {
    struct bte_text *text;
    const struct bte_column *columns;
    int n_columns, n_required;
    int value;      /* the last column of a table of samples; ABSENT in any other table */
    char separator; /* 0 until the header or the first row shows it */
    int field_of[BTE_MAX_TABLE_COLUMNS]; /* [column] */
    struct bte_place last_title;         /* the last line of text above the numbers */
    int n_header_fields;
    char decimal_mark; /* the first that was seen */
    struct bte_table *table;
    struct bte_error *err;
};

#define REJECT(r, ...) BTE_REJECT((r)->err, (r)->text->place, __VA_ARGS__)

/* Splits in place. A space stands for any run of blanks, but not before or within a bracketed unit. */
static void split(char *line, char separator, struct fields *fields)
{
    fields->count = 0;
    for (char *at = line; at && fields->count < MAX_FIELDS;) {
        at += strspn(at, separator == '\t' ? " " : " \t");
        char *start = at;
        bool quoted = false, bracketed = false;
        for (; *at; at++) {
            if (isdigit((unsigned char)*at)) /* most of a large table */
                continue;
            quoted ^= *at == '"';
            bracketed = strchr("([", *at) || (bracketed && !strchr(")]", *at));
            const char next = at[strspn(at, " \t")];
            const bool parts = separator == ' ' ? isblank((unsigned char)*at) && next != '(' && next != '['
                                                : *at == separator;
            if (parts && !quoted && !bracketed)
                break;
            if (*at == '"')
                *at = ' ';
        }
        char *rest = *at ? at + 1 : NULL;
        *at = '\0';
        fields->items[fields->count++] = bte_trim(start);
        at = rest;
    }
    while (fields->count > 0 && fields->items[fields->count - 1][0] == '\0')
        fields->count--;
}

/* Also reads decimal commas and Fortran's 1.0D-3. */
static bool parse_field(const char *field, double *value)
{
    char plain[MAX_NAME] = "";
    for (size_t i = 0; field[i]; i++) {
        if (i + 1 == sizeof plain)
            return false;
        plain[i] = field[i];
        if (field[i] == ',')
            plain[i] = '.';
        if (field[i] == 'D' || field[i] == 'd')
            plain[i] = 'e';
    }
    return bte_parse_number(plain, value);
}

static bool is_nan(const char *field)
{
    return strcasecmp(field + (*field == '-'), "nan") == 0;
}

/* Lower-case letters, digits and '/' of `text`, up to any character in `stop`. */
static void simplify(const char *text, const char *stop, char simple[MAX_NAME])
{
    int length = 0;
    for (; *text && !strchr(stop, *text) && length + 1 < MAX_NAME; text++)
        if (isalnum((unsigned char)*text) || *text == '/' || (unsigned char)*text > 127)
            simple[length++] = (char)tolower((unsigned char)*text);
    simple[length] = '\0';
}

static int find_column(const struct reader *r, const char *heading)
{
    char written[MAX_NAME], wanted[MAX_NAME];
    simplify(heading, "([", written);
    for (int c = 0; c < r->n_columns; c++) {
        simplify(r->columns[c].name, "", wanted);
        if (strcmp(written, wanted) == 0)
            return c;
    }
    return r->value != ABSENT && r->columns[r->value].optional && strcmp(written, "value") == 0 ? r->value
                                                                                                : ABSENT;
}

static int check_unit(const struct reader *r, const struct bte_column *column, const char *heading)
{
    const char *bracket = strpbrk(heading, "([");
    char written[MAX_NAME], allowed[MAX_NAME];
    if (!bracket || !column->unit)
        return BTE_OK;
    simplify(bracket, "@", written);
    for (const char *unit = column->unit; unit; unit = strchr(unit + 1, '|')) {
        simplify(unit + (*unit == '|'), "|", allowed);
        if (strcmp(written, allowed) == 0)
            return BTE_OK;
    }
    return REJECT(r, "'%.60s' must be in %.*s; convert the column", heading, (int)strcspn(column->unit, "|"),
                  column->unit);
}

/* COMSOL follows a heading with its parameters, as in "T (K) @ t=0". They head no column. */
static void drop_parameters(struct fields *fields)
{
    int n_kept = 0;
    for (int f = 0; f < fields->count; f++)
        if (strcmp(fields->items[f], "@") == 0)
            f++;
        else
            fields->items[n_kept++] = fields->items[f];
    fields->count = n_kept;
}

static int find_value_by_elimination(struct reader *r, const struct fields *fields)
{
    const struct bte_column *column = &r->columns[r->value];
    int *found = &r->field_of[r->value];
    for (int f = 0; f < fields->count && column->optional; f++) {
        if (fields->items[f][0] == '\0' || find_column(r, fields->items[f]) != ABSENT)
            continue;
        if (*found != ABSENT)
            return REJECT(r, "both '%.60s' and '%.60s' could be the %s; name one as the 'column'",
                          fields->items[*found], fields->items[f], column->name);
        *found = f;
    }
    if (*found == ABSENT)
        return REJECT(r, "the header has no '%s' column", column->name);
    return check_unit(r, column, fields->items[*found]);
}

static int read_header(struct reader *r, struct fields *fields)
{
    drop_parameters(fields);
    r->table->has_header = true;
    r->n_header_fields = fields->count;
    for (int c = 0; c < r->n_columns; c++)
        r->field_of[c] = ABSENT;
    for (int f = 0; f < fields->count; f++) {
        const int c = find_column(r, fields->items[f]);
        if (c == ABSENT)
            continue;
        if (r->field_of[c] != ABSENT)
            return REJECT(r, "the header has two '%s' columns", r->columns[c].name);
        BTE_TRY(check_unit(r, &r->columns[c], fields->items[f]));
        r->field_of[c] = f;
    }
    if (r->value != ABSENT)
        return r->field_of[r->value] == ABSENT ? find_value_by_elimination(r, fields) : BTE_OK;
    for (int c = 0; c < r->n_required; c++)
        if (r->field_of[c] == ABSENT)
            return REJECT(r, "the header has no '%s' column", r->columns[c].name);
    return BTE_OK;
}

static int read_number(struct reader *r, const char *name, const char *field, double *value)
{
    if (!parse_field(field, value))
        return REJECT(r, "%s must be a number, not '%.40s'", name, field);
    const char *mark = strpbrk(field, ".,");
    if (mark && r->decimal_mark && *mark != r->decimal_mark)
        return REJECT(r, "%s '%s' is ambiguous: the table has both commas and points in its numbers", name,
                      field);
    if (mark)
        r->decimal_mark = *mark;
    return BTE_OK;
}

static int read_row(struct reader *r, const struct fields *fields)
{
    struct bte_row row = {.line = r->text->place.line, .n_fields = fields->count};
    if (r->table->has_header && fields->count > r->n_header_fields)
        return REJECT(r,
                      "the row has %d columns, but the header has %d; separate columns with semicolons if "
                      "numbers have decimal commas",
                      fields->count, r->n_header_fields);
    for (int c = 0; c < r->n_columns; c++) {
        const int f = r->field_of[c];
        row.values[c] = NAN;
        if (f >= fields->count)
            return REJECT(r, "the row ends before its %s", r->columns[c].name);
        if (f != ABSENT && !(c == r->value && is_nan(fields->items[f])))
            BTE_TRY(read_number(r, r->columns[c].name, fields->items[f], &row.values[c]));
    }
    double last;
    row.ends_in_zero = fields->count > 0 && parse_field(fields->items[fields->count - 1], &last) && last == 0;
    BTE_APPEND(r->table->rows, r->table->n_rows, row, r->err);
    return BTE_OK;
}

static int place_samples(struct reader *r, int n_fields)
{
    if (n_fields > r->n_columns)
        return REJECT(r,
                      "the row has %d columns, so they need a header that names them, such as '%s' and '%s'",
                      n_fields, r->columns[0].name, r->columns[r->value].name);
    for (int c = 0; c < r->value; c++)
        r->field_of[c] = c < n_fields - 1 ? c : ABSENT;
    r->field_of[r->value] = n_fields - 1;
    return BTE_OK;
}

enum line_kind { TITLE, HEADER, NUMBERS };

static enum line_kind classify(const struct reader *r, const struct fields *fields)
{
    int n_names = 0, n_numbers = 0;
    for (int f = 0; f < fields->count; f++) {
        double unused;
        n_names += find_column(r, fields->items[f]) != ABSENT;
        n_numbers +=
            parse_field(fields->items[f], &unused) || (r->value != ABSENT && is_nan(fields->items[f]));
    }
    /* The value may go by any name, so one argument in front shows a header of samples. */
    const int first = fields->count > 1 ? find_column(r, fields->items[0]) : ABSENT;
    if (n_names >= BTE_MIN(2, r->n_required) || (first != ABSENT && first < r->value && n_numbers == 0))
        return HEADER;
    return n_numbers >= BTE_MIN(2, r->n_required) && 2 * n_numbers > fields->count ? NUMBERS : TITLE;
}

/* Tries each separator on a line above the table, until one shows a header or numbers. */
static int read_opening_line(struct reader *r, const char *line, bool commented)
{
    const char *separators = strstr(line, ", ") ? ";\t, " : ";\t ,";
    int most_fields = 0;
    for (const char *separator = separators; *separator; separator++) {
        BTE_SCOPED char *copy = NULL;
        struct fields fields = {0};
        BTE_TRY(bte_format(&copy, r->err, "%s", line));
        split(copy, *separator, &fields);
        most_fields = BTE_MAX(most_fields, fields.count);
        const enum line_kind kind = classify(r, &fields);
        if (kind == TITLE || (kind == HEADER && *separator == ' ' && strchr(line, ',')) ||
            (commented && (kind == NUMBERS || find_column(r, fields.items[0]) == ABSENT)))
            continue;
        r->separator = *separator;
        if (kind == HEADER)
            return read_header(r, &fields);
        if (r->last_title.line > 0)
            return BTE_REJECT(r->err, r->last_title,
                              "this line names no known columns, such as '%s' and '%s'. Rename them or, if "
                              "it is a title, start it with #",
                              r->columns[0].name,
                              r->columns[r->value != ABSENT ? r->value : r->n_required - 1].name);
        if (r->value != ABSENT)
            BTE_TRY(place_samples(r, fields.count));
        return read_row(r, &fields);
    }
    /* It may be a header in other words, whose columns cannot be guessed. */
    if (!commented)
        r->last_title = most_fields >= r->n_required ? r->text->place : BTE_NOWHERE;
    return BTE_OK;
}

/* A spreadsheet's #DIV/0!, #NAME? or #N/A is a spoilt number, not a comment. */
static bool starts_comment(const char *text)
{
    if (*text != '#')
        return false;
    const size_t length = strspn(text + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    return strncmp(text, "#N/A", 4) != 0 &&
           !(length > 0 && (text[1 + length] == '!' || text[1 + length] == '?'));
}

static int read_line(struct reader *r, char *line)
{
    const char *start = line + strspn(line, " \t");
    const bool commented = starts_comment(start) || *start == '%';
    if (line[strspn(line, " \t,;\"\x1A")] == '\0')
        return BTE_OK;
    if (!r->separator)
        return read_opening_line(r, commented ? start + 1 : line, commented);
    if (commented)
        return BTE_OK;

    struct fields fields;
    char *end = line;
    while (*end && !starts_comment(end))
        end++;
    *end = '\0';
    split(line, r->separator, &fields);
    return read_row(r, &fields);
}

static int read_table(struct reader r, const char *path, struct bte_place named_at)
{
    BTE_SCOPED_TEXT text = {0};
    struct bte_table *table = r.table;
    r.text = &text;
    *table = (struct bte_table){0};
    BTE_TRY(bte_text_open(&text, path, r.value == ABSENT ? BTE_BAND_FILE : BTE_DATA_FILE, named_at, r.err));
    const bool ends_abruptly = text.end > text.cursor && !strchr("\r\n,;\t", text.end[-1]);
    for (char *line; (line = bte_text_line(&text));)
        BTE_TRY(read_line(&r, line));
    if (table->n_rows == 0)
        return REJECT(&r, "the file has no rows of numbers");
    /* Under a header, a row may leave its last fields empty, unless the file stops short right there. */
    for (int row = 1; row < table->n_rows; row++) {
        const bool suspect = !table->has_header || (row == table->n_rows - 1 && ends_abruptly);
        if (suspect && table->rows[row].n_fields != table->rows[0].n_fields)
            return BTE_REJECT(r.err, ((struct bte_place){path, table->rows[row].line}),
                              "the row has %d columns, but the first has %d; is it cut off?",
                              table->rows[row].n_fields, table->rows[0].n_fields);
    }
    return BTE_OK;
}

int bte_table_read(const char *path, struct bte_place named_at, const struct bte_column columns[],
                   int n_columns, struct bte_table *table, struct bte_error *err)
{
    struct reader r = {
        .columns = columns, .n_columns = n_columns, .value = ABSENT, .table = table, .err = err};
    for (int c = 0; c < n_columns; c++)
        r.field_of[c] = columns[c].optional ? ABSENT : r.n_required++;
    return read_table(r, path, named_at);
}

int bte_table_read_samples(const char *path, struct bte_place named_at, const struct bte_column columns[],
                           int n_columns, struct bte_table *table, struct bte_error *err)
{
    const struct reader r = {.columns = columns,
                             .n_columns = n_columns,
                             .n_required = 2,
                             .value = n_columns - 1,
                             .table = table,
                             .err = err};
    return read_table(r, path, named_at);
}

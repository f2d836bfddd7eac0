#include "solver/convert/giftbte/importer.h"

#include <limits.h>

#include "base/memory.h"

int bte_import_path(const struct bte_importer *im, const struct bte_line *line, int word, char **path)
{
    BTE_SCOPED char *name = NULL;
    BTE_TRY(bte_word_text(line, word, "a file's name", &name, im->err));
    return bte_format(path, im->err, "%s%s", name[0] == '/' ? "" : im->folder, name);
}

int bte_import_listing(const struct bte_importer *im, const struct bte_line *line, int word,
                       struct bte_listing *listing)
{
    BTE_SCOPED char *path = NULL;
    BTE_TRY(bte_import_path(im, line, word, &path));
    return bte_listing_read(listing, path, line->place, im->err);
}

int bte_import_counted_rows(const struct bte_importer *im, const struct bte_listing *listing, int first,
                            struct bte_line **rows, int *n_rows)
{
    const struct bte_line *head = bte_row_from(listing, 0), *row = bte_row_from(listing, first);
    int count;
    BTE_TRY(bte_word_integer(head, 0, "the number of rows", 0, INT_MAX, &count, im->err));
    for (*n_rows = 0; *n_rows < count && row; row = bte_row_after(listing, row))
        BTE_APPEND(*rows, *n_rows, *row, im->err);
    if (*n_rows < count)
        return BTE_REJECT(im->err, head->place, "%d rows should follow from line %d on, but there are %d",
                          count, first + 1, *n_rows);
    if (row && bte_starts_with_number(row))
        bte_notify(&im->listener, row->place,
                   "the rows from here on are ignored, since the file counts only %d", count);
    return BTE_OK;
}

int bte_find_numbered(const struct bte_groups *groups, int number)
{
    const struct bte_group *group = number > 0 ? bte_groups_numbered(groups, number) : NULL;
    return group ? (int)(group - groups->items) : -1;
}

void bte_note_temperature(struct bte_importer *im, double temperature)
{
    im->coldest = fmin(im->coldest, temperature);
    im->hottest = fmax(im->hottest, temperature);
}

void bte_print_scale(const struct bte_importer *im)
{
    bool uniform = true;
    for (int k = 1; k < im->mesh->dimension; k++)
        uniform &= im->scale[k] == im->scale[0];
    fprintf(im->yaml, "%s%.15g", uniform ? "" : "[", im->scale[0]);
    for (int k = 1; k < im->mesh->dimension && !uniform; k++)
        fprintf(im->yaml, ", %.15g", im->scale[k]);
    fputs(uniform ? "" : "]", im->yaml);
}

void bte_print_comment(FILE *stream, const char *label, const char *text)
{
    fprintf(stream, "# %s", label);
    for (; *text; text++)
        fputc(*text >= ' ' && *text <= '~' ? *text : '?', stream);
    fputc('\n', stream);
}

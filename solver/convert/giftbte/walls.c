/* The file of boundary conditions: a count, two lines of text, and rows "boundary type value [file]". */
#include <limits.h>
#include <string.h>

#include "base/memory.h"
#include "solver/convert/giftbte/importer.h"

/* Type -m is periodic with boundary m. */
enum { THERMALIZING = 1, DIFFUSE = 2, SPECULAR = 3, INTERFACE = 5 };

struct rows {
    int count;
    struct bte_wall_row *items, *sorted; /* in the file's order, and by boundary */
};

static int compare_rows(const void *left, const void *right)
{
    return ((const struct bte_wall_row *)left)->boundary - ((const struct bte_wall_row *)right)->boundary;
}

static const struct bte_wall_row *find_row(const struct rows *rows, int boundary)
{
    const struct bte_wall_row wanted = {.boundary = boundary};
    return bsearch(&wanted, rows->sorted, rows->count, sizeof wanted, compare_rows);
}

static int sort_rows(struct bte_importer *im, struct rows *rows)
{
    memcpy(rows->sorted, rows->items, rows->count * sizeof *rows->items);
    qsort(rows->sorted, rows->count, sizeof *rows->sorted, compare_rows);
    for (const struct bte_wall_row *row = rows->sorted + 1; row < rows->sorted + rows->count; row++)
        if (row->boundary == row[-1].boundary)
            return BTE_REJECT(im->err, BTE_MAX(row->line, row[-1].line)->place,
                              "boundary %d has a row already", row->boundary);
    return BTE_OK;
}

static int read_row(struct bte_importer *im, const struct bte_line *line, struct rows *rows)
{
    struct bte_wall_row row = {.line = line};
    BTE_TRY(bte_word_integer(line, 0, "the boundary", 1, INT_MAX, &row.boundary, im->err));
    BTE_TRY(bte_word_integer(line, 1, "the boundary's type", -INT_MAX, INT_MAX, &row.type, im->err));
    BTE_TRY(bte_word_number(line, 2, "the boundary's value", &row.value, im->err));
    if (row.type == 0 || (row.type > SPECULAR && row.type != INTERFACE))
        return BTE_REJECT(
            im->err, line->place,
            "unknown boundary type %d; the types are 1 (thermalizing), 2 (diffuse), 3 (specular), "
            "5 (interface) and -m (periodic with boundary m)",
            row.type);
    rows->items[rows->count++] = row;
    return BTE_OK;
}

static bool is_outer(const struct bte_importer *im, int boundary)
{
    const int b = bte_find_numbered(&im->mesh->boundaries, boundary);
    return b >= 0 && im->mesh->boundaries.items[b].n_members > 0;
}

/* The hotter side of a pair gets the entry. */
static int write_periodic(struct bte_importer *im, const struct rows *rows, const struct bte_wall_row *row)
{
    const struct bte_wall_row *partner = find_row(rows, -row->type);
    if (!partner || partner->line == row->line || partner->type != -row->boundary ||
        !is_outer(im, partner->boundary))
        return BTE_REJECT(im->err, row->line->place,
                          "boundary %d is periodic with %d, which must be another outer boundary, of type %d",
                          row->boundary, -row->type, -row->boundary);
    const double jump = row->value - partner->value;
    if (jump > 0 || (jump == 0 && row->line < partner->line))
        fprintf(im->yaml, "  %d: {type: periodic, partner: %d, temperature_jump: %.15g}\n", row->boundary,
                partner->boundary, jump);
    return BTE_OK;
}

static int write_wall(struct bte_importer *im, const struct rows *rows, const struct bte_wall_row *row)
{
    if (row->type < 0)
        return write_periodic(im, rows, row);
    if (row->type == INTERFACE)
        return BTE_REJECT(im->err, row->line->place,
                          "boundary %d is an outer one, so it cannot be an interface", row->boundary);
    if (row->type == THERMALIZING) {
        fprintf(im->yaml, "  %d: {type: isothermal, temperature: %.15g}\n", row->boundary, row->value);
        bte_note_temperature(im, row->value);
    } else {
        fprintf(im->yaml, "  %d: {type: %s}\n", row->boundary, row->type == DIFFUSE ? "diffuse" : "specular");
    }
    return BTE_OK;
}

static int write_walls(struct bte_importer *im, const struct rows *rows)
{
    BTE_SCOPED struct bte_wall_row *interfaces = NULL;
    int n_interfaces = 0;
    bool has_temperature = false;
    fputs("\nboundaries:\n", im->yaml);
    for (const struct bte_wall_row *row = rows->items; row < rows->items + rows->count; row++) {
        if (is_outer(im, row->boundary)) {
            BTE_TRY(write_wall(im, rows, row));
            has_temperature |= row->type == THERMALIZING;
        } else if (bte_find_numbered(&im->mesh->boundaries, row->boundary) < 0) {
            bte_notify(&im->listener, row->line->place, "the mesh has no boundary %d, so the row is ignored",
                       row->boundary);
        } else if (row->type == INTERFACE) {
            BTE_APPEND(interfaces, n_interfaces, *row, im->err);
        } else {
            bte_notify(&im->listener, row->line->place,
                       "boundary %d is inside the mesh, where a wall is not carried over; phonons cross it",
                       row->boundary);
        }
    }
    if (!has_temperature && !im->is_transient)
        fputs("mean_temperature: 0  # no wall sets the level, and GiftBTE centres its results on 0\n",
              im->yaml);
    return bte_import_interfaces(im, interfaces, n_interfaces);
}

int bte_import_walls(struct bte_importer *im)
{
    const struct bte_line *name;
    BTE_SCOPED_LISTING listing = {0};
    BTE_SCOPED struct bte_line *lines = NULL;
    BTE_SCOPED struct bte_wall_row *items = NULL, *sorted = NULL;
    int n_lines;
    BTE_TRY(bte_require_value(&im->geometry, "BCFile", &name, im->err));
    BTE_TRY(bte_import_listing(im, name, 0, &listing));
    BTE_TRY(bte_import_counted_rows(im, &listing, 3, &lines, &n_lines));
    BTE_ALLOCATE(items, n_lines, im->err);
    BTE_ALLOCATE(sorted, n_lines, im->err);
    struct rows rows = {0, items, sorted};
    for (int n = 0; n < n_lines; n++)
        BTE_TRY(read_row(im, &lines[n], &rows));
    BTE_TRY(sort_rows(im, &rows));

    for (int b = 0; b < im->mesh->boundaries.count; b++) {
        const int boundary = im->mesh->boundaries.items[b].number;
        if (is_outer(im, boundary) && !find_row(&rows, boundary))
            return BTE_REJECT(im->err, ((struct bte_place){listing.path, 0}),
                              "there is no row for the mesh's outer boundary %d", boundary);
    }
    return write_walls(im, &rows);
}

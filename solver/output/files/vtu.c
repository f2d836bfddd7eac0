#include "solver/output/files/vtu.h"

#include <string.h>

#include "base/memory.h"

enum { BATCH = 3 << 12 }; /* bytes that are encoded at once */

/* One array on its way into the file as base64. */
struct array {
    FILE *stream;
    size_t n_waiting;
    unsigned char waiting[BATCH];
};

/* Three bytes make four digits. Only an array's last batch may need padding. */
static void encode(struct array *array)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const size_t n_groups = BTE_CEIL_DIV(array->n_waiting, 3), n_missing = 3 * n_groups - array->n_waiting;
    char text[BATCH / 3 * 4];
    memset(array->waiting + array->n_waiting, 0, n_missing);
    for (size_t group = 0; group < n_groups; group++) {
        const unsigned char *bytes = array->waiting + 3 * group;
        const uint32_t bits = bytes[0] << 16 | bytes[1] << 8 | bytes[2];
        for (int d = 0; d < 4; d++)
            text[4 * group + d] = digits[bits >> (18 - 6 * d) & 63];
    }
    memset(text + 4 * n_groups - n_missing, '=', n_missing);
    fwrite(text, 4, n_groups, array->stream);
    array->n_waiting = 0;
}

static void put(struct array *array, const void *data, size_t size)
{
    for (const char *bytes = data, *end = bytes + size; bytes < end;) {
        const size_t count = BTE_MIN((size_t)(end - bytes), BATCH - array->n_waiting);
        memcpy(array->waiting + array->n_waiting, bytes, count);
        bytes += count;
        array->n_waiting += count;
        if (array->n_waiting == BATCH)
            encode(array);
    }
}

static void write_array(FILE *stream, const char *name, const char *type, size_t n_components,
                        const void *values, uint64_t n_bytes)
{
    struct array array = {.stream = stream};
    fprintf(stream, "<DataArray Name=\"%s\" type=\"%s\" format=\"binary\"", name, type);
    if (n_components > 1)
        fprintf(stream, " NumberOfComponents=\"%zu\"", n_components);
    fputs(">\n", stream);
    put(&array, &n_bytes, sizeof n_bytes);
    put(&array, values, n_bytes);
    encode(&array);
    fputs("\n</DataArray>\n", stream);
}

/* This and the next leave out an array that is NULL. */
static void write_numbers(FILE *stream, const char *name, const int32_t *numbers, size_t count)
{
    if (numbers)
        write_array(stream, name, "Int32", 1, numbers, count * sizeof *numbers);
}

static void write_field(FILE *stream, const char *name, struct bte_field field)
{
    if (field.values)
        write_array(stream, name, "Float64", field.n_columns, field.values,
                    field.n_rows * field.n_columns * sizeof *field.values);
}

void bte_write_vtu(const struct bte_snapshot *snapshot, FILE *stream)
{
    const struct bte_grid *grid = &snapshot->grid;
    const struct bte_field *fields = snapshot->fields;
    fprintf(stream,
            "<?xml version=\"1.0\"?>\n"
            "<VTKFile type=\"UnstructuredGrid\" version=\"1.0\" byte_order=\"LittleEndian\" "
            "header_type=\"UInt64\">\n"
            "<UnstructuredGrid>\n<Piece NumberOfPoints=\"%d\" NumberOfCells=\"%d\">\n<Points>\n",
            grid->n_vertices, grid->n_cells);
    write_field(stream, "Points", (struct bte_field){grid->n_vertices, 3, grid->vertices[0]});
    fputs("</Points>\n<Cells>\n", stream);
    write_numbers(stream, "connectivity", grid->connectivity, grid->ends[grid->n_cells - 1]);
    write_numbers(stream, "offsets", grid->ends, grid->n_cells);
    write_array(stream, "types", "UInt8", 1, grid->types, grid->n_cells);
    fputs("</Cells>\n<PointData Scalars=\"temperature\">\n", stream);
    write_field(stream, "temperature", fields[BTE_VERTEX_FIELD]);
    fputs("</PointData>\n<CellData Scalars=\"temperature\" Vectors=\"heat_flux\">\n", stream);
    write_field(stream, "temperature", fields[BTE_TEMPERATURE_FIELD]);
    write_field(stream, "energy_temperature", fields[BTE_ENERGY_FIELD]);
    write_field(stream, "heat_flux", fields[BTE_FLUX_FIELD]);
    write_numbers(stream, "region", grid->regions, grid->n_cells);
    write_numbers(stream, "material", grid->materials, grid->n_cells);
    write_field(stream, "band_temperature", fields[BTE_BAND_FIELD]);
    fputs("</CellData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n", stream);
}

#include "solver/output/checkpoint/directory.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"

bool bte_region_holds(const struct bte_array_region *region, double count)
{
    return count >= 0 && (double)region->offset + count * sizeof(double) <= (double)region->end;
}

int bte_add_extent(struct bte_directory *directory, struct bte_array_region *region, const char *name,
                   double count, struct bte_error *err)
{
    if (!bte_region_holds(region, count))
        return BTE_REJECT(err, ((struct bte_place){region->path, 0}),
                          "the checkpoint is damaged: it cannot hold %g values", count);
    struct bte_extent extent = {.offset = region->offset, .count = (size_t)count};
    snprintf(extent.name, sizeof extent.name, "%s", name);
    BTE_APPEND(directory->extents, directory->count, extent, err);
    region->offset += extent.count * sizeof(double);
    return BTE_OK;
}

int bte_list_arrays(struct bte_directory *directory, struct bte_array_region *region, struct bte_error *err)
{
    while (region->offset < region->end) {
        char line[2 * BTE_ARRAY_NAME_SIZE], *rest = line;
        double count;
        const bool has_line = fseek(region->stream, (long)region->offset, SEEK_SET) == 0 &&
                              fgets(line, sizeof line, region->stream);
        const char *name = has_line ? strsep(&rest, " ") : NULL;
        if (!has_line || !rest || !bte_parse_number(bte_trim(rest), &count))
            return BTE_REJECT(err, ((struct bte_place){region->path, 0}),
                              "the checkpoint is damaged: an array has no name or count");
        region->offset = ftell(region->stream);
        BTE_TRY(bte_add_extent(directory, region, name, count, err));
    }
    return BTE_OK;
}

const struct bte_extent *bte_find_array(const struct bte_directory *directory, const char *name,
                                        size_t *count)
{
    int first = 0;
    while (first < directory->count && strcmp(directory->extents[first].name, name) != 0)
        first++;
    *count = 0;
    for (int e = first; e < directory->count && strcmp(directory->extents[e].name, name) == 0; e++)
        *count += directory->extents[e].count;
    return first < directory->count ? &directory->extents[first] : NULL;
}

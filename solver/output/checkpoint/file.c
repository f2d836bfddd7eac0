#include "solver/output/checkpoint/file.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/parallel.h"

enum { FORMAT_VERSION = 2, MAX_HEADER = 100000000 };

static const char signature[] = "StarBTE checkpoint\n";

#define REJECT(file, err, ...) BTE_REJECT(err, ((struct bte_place){(file)->path, 0}), __VA_ARGS__)

enum { MOST_PIECES = 64, LEAST_PIECE = 1 << 20 };

/* Threads sum the pieces of a long array apart. */
struct pieces {
    const Bytef *data;
    size_t size, piece_size;
    uLong checksums[MOST_PIECES];
};

static size_t size_of_piece(const struct pieces *p, int32_t piece)
{
    return BTE_MIN(p->piece_size, p->size - piece * p->piece_size);
}

static int sum_piece(void *context, int32_t piece, struct bte_error *err)
{
    (void)err;
    struct pieces *p = context;
    p->checksums[piece] = crc32_z(0, p->data + piece * p->piece_size, size_of_piece(p, piece));
    return BTE_OK;
}

static uLong extend_checksum(uLong checksum, const void *data, size_t size)
{
    struct pieces p = {data, size, .piece_size = BTE_MAX(BTE_CEIL_DIV(size, MOST_PIECES), LEAST_PIECE)};
    const int32_t n_pieces = (int32_t)BTE_CEIL_DIV(size, p.piece_size);
    (void)bte_parallel_for(sum_piece, &p, n_pieces, 1, &(struct bte_error){0});
    for (int32_t piece = 0; piece < n_pieces; piece++)
        checksum = crc32_combine(checksum, p.checksums[piece], (z_off_t)size_of_piece(&p, piece));
    return checksum;
}

static void put(struct bte_checkpoint *file, const void *data, size_t size)
{
    if (!file->stream || file->failure || size == 0)
        return;
    file->checksum = extend_checksum(file->checksum, data, size);
    if (fwrite(data, size, 1, file->stream) != 1)
        file->failure = errno;
}

static int start_writing(struct bte_checkpoint *file, const char *folder, const json_t *header,
                         struct bte_error *err)
{
    BTE_TRY(bte_format(&file->path, err, "%s/" BTE_CHECKPOINT_NAME, folder));
    if (bte_rank(file->ranks) > 0)
        return BTE_OK;
    json_t *versioned = json_pack("{si}", "format", FORMAT_VERSION);
    BTE_SCOPED char *text =
        json_object_update(versioned, (json_t *)header) == 0 ? json_dumps(versioned, JSON_COMPACT) : NULL;
    json_decref(versioned);
    if (!text)
        return BTE_FAIL(err, "%s: cannot write: the run's state is not finite, or memory ran out",
                        file->path);
    BTE_TRY(bte_output_open(&file->output, file->path, err));
    file->stream = file->output.stream;
    put(file, signature, strlen(signature));
    put(file, text, strlen(text));
    put(file, "\n", 1);
    return BTE_OK;
}

int bte_checkpoint_create(struct bte_checkpoint *file, const struct bte_ranks *ranks, const char *folder,
                          const json_t *header, struct bte_error *err)
{
    *file = (struct bte_checkpoint){.ranks = ranks, .writes = true};
    return bte_ranks_agree(ranks, start_writing(file, folder, header, err), err);
}

static int open_stream(struct bte_checkpoint *file, size_t *size, struct bte_error *err)
{
    char start[sizeof signature] = "";
    struct stat about = {0};
    if (stat(file->path, &about) == 0 && !S_ISREG(about.st_mode))
        return REJECT(file, err, "cannot read the checkpoint: not a regular file");
    *size = (size_t)about.st_size;
    file->stream = fopen(file->path, "r");
    if (!file->stream)
        return REJECT(file, err, "cannot read the checkpoint: %s", strerror(errno));
    if (!fgets(start, sizeof start, file->stream) || strcmp(start, signature) != 0)
        return REJECT(file, err, "this is not a checkpoint of StarBTE's, or it is damaged");
    return BTE_OK;
}

/* The CRC-32 of any bytes followed by their own CRC-32 is one constant. */
static int verify(struct bte_checkpoint *file, struct bte_error *err)
{
    const long position = ftell(file->stream);
    const uLong residue = 0x2144df1c;
    uLong checksum = 0;
    Bytef piece[1 << 16];
    if (fseek(file->stream, 0, SEEK_SET) != 0)
        return REJECT(file, err, "cannot read the checkpoint: %s", strerror(errno));
    for (size_t size; (size = fread(piece, 1, sizeof piece, file->stream)) > 0;)
        checksum = crc32_z(checksum, piece, size);
    if (ferror(file->stream) || fseek(file->stream, position, SEEK_SET) != 0)
        return REJECT(file, err, "cannot read the checkpoint: %s", strerror(errno));
    if (checksum != residue)
        return REJECT(file, err, "the checkpoint is damaged or cut short: its checksum does not match");
    return BTE_OK;
}

static json_int_t format_of(const struct bte_checkpoint *file)
{
    return json_integer_value(json_object_get(file->header, "format"));
}

static int parse_header(struct bte_checkpoint *file, const char *text, struct bte_error *err)
{
    file->header = json_loads(text, 0, NULL);
    if (format_of(file) < 1)
        return REJECT(file, err, "the checkpoint's header is damaged");
    if (format_of(file) > FORMAT_VERSION)
        return REJECT(file, err,
                      "the checkpoint has format %lld, from a later StarBTE; this one reads up to %d",
                      format_of(file), FORMAT_VERSION);
    if (format_of(file) == 1)
        bte_migrate_header(file->header);
    return BTE_OK;
}

/* Leaves the stream at the arrays. *size is the file's. */
static int read_header(struct bte_checkpoint *file, char **text, size_t *size, struct bte_error *err)
{
    BTE_TRY(open_stream(file, size, err));
    const int room = (int)BTE_MIN(*size, MAX_HEADER) + 1;
    BTE_ALLOCATE(*text, room, err);
    if (!fgets(*text, room, file->stream) || ftell(file->stream) > MAX_HEADER)
        return REJECT(file, err, "the checkpoint's header is damaged");
    return BTE_OK;
}

int bte_checkpoint_peek(struct bte_checkpoint *file, const char *folder, struct bte_error *err)
{
    BTE_SCOPED char *text = NULL;
    BTE_TRY(bte_format(&file->path, err, "%s/" BTE_CHECKPOINT_NAME, folder));
    BTE_TRY(read_header(file, &text, &(size_t){0}, err));
    return parse_header(file, text, err);
}

static int survey(struct bte_checkpoint *file, struct bte_field_sizes sizes, char **text,
                  struct bte_error *err)
{
    size_t size;
    BTE_TRY(read_header(file, text, &size, err));
    BTE_TRY(verify(file, err));
    BTE_TRY(parse_header(file, *text, err));
    struct bte_array_region region = {file->stream, file->path, ftell(file->stream), size - sizeof(uint32_t)};
    return format_of(file) == 1 ? bte_list_format_1(&file->directory, &region, file->header, sizes, err)
                                : bte_list_arrays(&file->directory, &region, err);
}

int bte_checkpoint_open(struct bte_checkpoint *file, const struct bte_ranks *ranks, const char *folder,
                        struct bte_field_sizes sizes, struct bte_error *err)
{
    const bool leads = bte_rank(ranks) == 0;
    struct bte_directory *directory = &file->directory;
    BTE_SCOPED char *text = NULL;
    *file = (struct bte_checkpoint){.ranks = ranks};
    BTE_TRY(bte_format(&file->path, err, "%s/" BTE_CHECKPOINT_NAME, folder));
    BTE_TRY(bte_ranks_agree(ranks, leads ? survey(file, sizes, &text, err) : BTE_OK, err));

    size_t length = text ? strlen(text) : 0;
    bte_ranks_broadcast(ranks, &length, sizeof length);
    bte_ranks_broadcast(ranks, &directory->count, sizeof directory->count);
    if (!leads) {
        BTE_ALLOCATE(text, length + 1, err);
        BTE_ALLOCATE(directory->extents, directory->count, err);
    }
    bte_ranks_broadcast(ranks, text, length);
    bte_ranks_broadcast(ranks, directory->extents, directory->count * sizeof *directory->extents);
    return leads ? BTE_OK : parse_header(file, text, err);
}

size_t bte_checkpoint_count(const struct bte_checkpoint *file, const char *name, size_t present)
{
    if (!file->writes)
        bte_find_array(&file->directory, name, &present);
    return present;
}

int bte_checkpoint_begin(struct bte_checkpoint *file, const char *name, size_t count, struct bte_error *err)
{
    if (file->writes) {
        char line[2 * BTE_ARRAY_NAME_SIZE];
        put(file, line, snprintf(line, sizeof line, "%s %zu\n", name, count));
        return BTE_OK;
    }
    size_t stored;
    file->extent = bte_find_array(&file->directory, name, &stored);
    file->n_read = 0;
    if (stored == count)
        return BTE_OK;
    return bte_ranks_agree(file->ranks,
                           REJECT(file, err,
                                  "the checkpoint does not fit this case: its '%s' has %zu values, not %zu",
                                  name, stored, count),
                           err);
}

static void get(struct bte_checkpoint *file, double *values, size_t count)
{
    while (count > 0) {
        const size_t piece = BTE_MIN(count, file->extent->count - file->n_read);
        if (fseek(file->stream, (long)(file->extent->offset + file->n_read * sizeof *values), SEEK_SET) !=
                0 ||
            fread(values, sizeof *values, piece, file->stream) != piece)
            file->failure = feof(file->stream) ? ENODATA : errno;
        values += piece;
        count -= piece;
        file->n_read += piece;
        if (count > 0) {
            file->extent++;
            file->n_read = 0;
        }
    }
}

void bte_checkpoint_transfer(struct bte_checkpoint *file, double *values, size_t count)
{
    if (file->writes) {
        put(file, values, count * sizeof *values);
        return;
    }
    if (file->stream)
        get(file, values, count);
    bte_ranks_broadcast(file->ranks, values, count * sizeof *values);
}

int bte_checkpoint_array(struct bte_checkpoint *file, const char *name, double *values, size_t count,
                         struct bte_error *err)
{
    BTE_TRY(bte_checkpoint_begin(file, name, count, err));
    bte_checkpoint_transfer(file, values, count);
    return BTE_OK;
}

int bte_checkpoint_list(struct bte_checkpoint *file, const char *name, double **list, size_t *count,
                        struct bte_error *err)
{
    for (const size_t stored = bte_checkpoint_count(file, name, *count); *count < stored;)
        BTE_APPEND(*list, *count, 0, err);
    return bte_checkpoint_array(file, name, *list, *count, err);
}

static int finish(struct bte_checkpoint *file, struct bte_error *err)
{
    if (!file->writes)
        return file->failure ? REJECT(file, err, "cannot read the checkpoint: %s", strerror(file->failure))
                             : BTE_OK;
    put(file, &(uint32_t){(uint32_t)file->checksum}, sizeof(uint32_t));
    if (file->failure)
        return BTE_FAIL(err, "%s: cannot write: %s", file->path, strerror(file->failure));
    BTE_TRY(bte_output_store(&file->output, err));
    return bte_output_rename(&file->output, err);
}

int bte_checkpoint_finish(struct bte_checkpoint *file, struct bte_error *err)
{
    BTE_TRY(bte_ranks_agree(file->ranks, BTE_OK, err)); /* a rank that was cut off has only a part */
    return bte_ranks_agree(file->ranks, file->stream ? finish(file, err) : BTE_OK, err);
}

void bte_checkpoint_close(struct bte_checkpoint *file)
{
    if (file->stream && !file->writes)
        fclose(file->stream);
    bte_output_close(&file->output);
    json_decref(file->header);
    free(file->directory.extents);
    free(file->path);
}

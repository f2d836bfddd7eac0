#include "solver/convert/giftbte/bundle.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/folder.h"
#include "base/memory.h"
#include "base/text.h"

int bte_bundle_add(struct bte_bundle *bundle, const char *name, struct bte_bundle_file **file,
                   struct bte_error *err)
{
    struct bte_bundle_file **last = &bundle->files;
    while (*last)
        last = &(*last)->next;
    BTE_ALLOCATE(*last, 1, err);
    *file = *last;
    BTE_TRY(bte_format(&(*file)->name, err, "%s", name));
    (*file)->stream = open_memstream(&(*file)->bytes, &(*file)->size);
    return (*file)->stream ? BTE_OK : BTE_FAIL(err, "out of memory");
}

static int check_loses_nothing(const struct bte_bundle_file *file, const char *path, struct bte_error *err)
{
    BTE_SCOPED_TEXT old = {0};
    if (access(path, F_OK) != 0)
        return BTE_OK;
    BTE_TRY(bte_text_open(&old, path, BTE_MESH_FILE, BTE_NOWHERE, err));
    if ((size_t)(old.end - old.bytes) == file->size && memcmp(old.bytes, file->bytes, file->size) == 0)
        return BTE_OK;
    return BTE_REJECT(
        err, ((struct bte_place){path, 0}),
        "the file exists with other contents; choose another folder, or replace it with --force");
}

static int write_raw(struct bte_bundle_file *file, const char *folder, bool replace, struct bte_error *err)
{
    BTE_SCOPED char *path = NULL;
    BTE_TRY(bte_format(&path, err, "%s/%s", folder, file->name));
    if (fflush(file->stream) != 0 || ferror(file->stream))
        return BTE_FAIL(err, "out of memory");
    if (!replace)
        BTE_TRY(check_loses_nothing(file, path, err));
    BTE_TRY(bte_output_open(&file->output, path, err));
    fwrite(file->bytes, 1, file->size, file->output.stream);
    return bte_output_store(&file->output, err);
}

int bte_bundle_write(struct bte_bundle *bundle, const char *folder, bool replace, struct bte_error *err)
{
    if (!bte_make_folder(folder))
        return BTE_REJECT(err, BTE_NOWHERE, "cannot write into '%s': %s", folder, strerror(errno));
    for (struct bte_bundle_file *file = bundle->files; file; file = file->next)
        BTE_TRY(write_raw(file, folder, replace, err));
    for (struct bte_bundle_file *file = bundle->files; file; file = file->next)
        BTE_TRY(bte_output_rename(&file->output, err));
    return BTE_OK;
}

void bte_bundle_free(struct bte_bundle *bundle)
{
    for (struct bte_bundle_file *file; (file = bundle->files);) {
        bundle->files = file->next;
        bte_output_close(&file->output);
        if (file->stream)
            fclose(file->stream);
        free(file->bytes);
        free(file->name);
        free(file);
    }
}

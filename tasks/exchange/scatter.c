#include "tasks/exchange/scatter.h"

#include <math.h>

#include "base/memory.h"
#include "codelets/moments/band_temperature.h"
#include "tasks/runtime/submit.h"

/* With no swept cell, all sums are zero. */
static bool crosses_ranks(const struct bte_scatterer *s)
{
    return s->exchanger->roster.n_working > 1 && s->transport->n_swept_cells > 0;
}

/* In a piece that leaves the band temperature. */
static int count_shares(const struct bte_scatterer *s)
{
    return crosses_ranks(s) ? s->exchanger->partition->n_holders : 1;
}

static size_t piece_size(const struct bte_scatterer *s, enum bte_detail detail)
{
    return count_shares(s) * s->forms[detail].share_size;
}

static struct bte_message make_message(const struct bte_scatterer *s, enum bte_detail detail, bool is_single)
{
    return (struct bte_message){s->exchanger->collective, s->forms[detail].share_size,
                                .is_single = is_single};
}

/* Each kind has buffers of its own, since StarPU moves all of one. */
static int create_cuts(struct bte_scatterer *s, enum bte_detail max_detail, struct bte_error *err)
{
    const int n_each = bte_n_memories(s->exchanger) * s->exchanger->partition->n_pieces;
    for (int kind = 0; kind <= 1 + (int)max_detail; kind++)
        for (int i = 0; i < n_each; i++) {
            BTE_APPEND(s->cuts, s->n_cuts, NULL, err);
            BTE_TRY(bte_buffer_create(bte_n_doubles(piece_size(s, BTE_MAX(kind - 1, 0)), kind == 0),
                                      &s->cuts[s->n_cuts - 1], err));
        }
    return BTE_OK;
}

int bte_scatterer_init(struct bte_scatterer *s, const struct bte_exchanger *e, const struct bte_transport *t,
                       enum bte_detail max_detail, struct bte_error *err)
{
    *s = (struct bte_scatterer){e, .transport = t};
    for (enum bte_detail detail = 0; detail <= max_detail; detail++) {
        s->forms[detail] = bte_moments_form(t, e->partition, detail);
        for (int piece = 0; piece < e->partition->n_own; piece++)
            BTE_TRY(bte_buffer_create(s->forms[detail].share_size, &s->moments[detail][piece], err));
    }
    for (int piece = 0; bte_works(e) && crosses_ranks(s) && piece < e->partition->n_pieces; piece++) {
        BTE_TRY(bte_create_arrival(e, make_message(s, max_detail, false), &s->arrived[piece], err));
        BTE_TRY(bte_buffer_create(piece_size(s, max_detail), &s->leaving[piece], err));
    }
    return bte_n_memories(e) > 1 ? create_cuts(s, max_detail, err) : BTE_OK;
}

void bte_scatterer_free(struct bte_scatterer *s)
{
    for (int detail = 0; detail < BTE_N_DETAILS; detail++)
        bte_buffers_destroy(s->moments[detail], BTE_MAX_PIECES);
    bte_buffers_destroy(s->cuts, s->n_cuts);
    bte_buffers_destroy(s->leaving, BTE_MAX_PIECES);
    bte_buffers_destroy(s->arrived, BTE_MAX_PIECES);
    free(s->cuts);
}

/* The memories that have partials. */
static int count_sources(const struct bte_scatterer *s, struct bte_scattering_pass pass)
{
    return BTE_MIN(bte_n_memories(s->exchanger), BTE_MAX(pass.n_partials, 1));
}

static struct bte_buffer *find_cut(const struct bte_scatterer *s, struct bte_scattering_pass pass, int memory,
                                   int piece)
{
    const int kind = pass.is_rough ? 0 : 1 + (int)pass.detail;
    return s
        ->cuts[(kind * bte_n_memories(s->exchanger) + memory) * s->exchanger->partition->n_pieces + piece];
}

/* The rank's sum. NULL if it has no use for it. */
static struct bte_buffer *find_sum(const struct bte_scatterer *s, struct bte_scattering_pass pass, int piece)
{
    return crosses_ranks(s) ? s->leaving[piece] : s->moments[pass.detail][piece];
}

/* One task, unless a GPU cannot hold all of its partials at once. StarPU moves all of each, whatever the
 * detail. */
static int submit_cutting(const struct bte_scatterer *s, struct bte_band_arguments arguments, int memory,
                          struct bte_buffer *const pieces[], struct bte_buffer *const partials[],
                          struct bte_error *err)
{
    const int n_partials = arguments.n_partials;
    const double bytes = n_partials > 0 ? bte_buffer_bytes(partials[0]) : 1;
    const int most = (int)fmax(fmin(s->exchanger->runtime->gpu_memory / 2 / bytes, n_partials), 1);
    struct starpu_data_descr buffers[BTE_BAND_PIECES + BTE_MAX_PIECES + BTE_MAX_PARTIALS];
    buffers[BTE_BAND_PARTITION] = bte_use(s->exchanger->lists, STARPU_R);
    for (int first = 0; first == 0 || first < n_partials; first += most, arguments.starts_total = false) {
        int count = BTE_BAND_PIECES;
        arguments.n_partials = BTE_MIN(n_partials - first, most);
        for (int piece = 0; piece < arguments.n_pieces; piece++)
            buffers[count++] = bte_use(pieces[piece], arguments.starts_total ? STARPU_W : STARPU_RW);
        bte_use_all(buffers + count, partials + first, arguments.n_partials);
        BTE_TRY(bte_submit(&(struct bte_task){&bte_band_temperature_codelet, buffers,
                                              count + arguments.n_partials, &arguments, sizeof arguments,
                                              BTE_AT_HOME, memory},
                           err));
    }
    return BTE_OK;
}

/* In one memory, each piece has a task. Several each cut all pieces, which then go their ways. */
int bte_submit_band_sums(const struct bte_scatterer *s, struct bte_scattering_pass pass,
                         struct bte_band_group group, struct bte_error *err)
{
    const struct bte_partition *partition = s->exchanger->partition;
    const int n_sources = count_sources(s, pass);
    struct bte_band_arguments arguments = {s->transport,
                                           &s->forms[pass.detail],
                                           pass.detail,
                                           group.first_band,
                                           group.n_bands,
                                           pass.n_partials,
                                           .n_pieces = 1,
                                           .n_shares = count_shares(s),
                                           .starts_total = group.is_first,
                                           .is_single = pass.is_rough && (crosses_ranks(s) || n_sources > 1)};
    for (int piece = 0; n_sources == 1 && piece < partition->n_pieces && find_sum(s, pass, piece); piece++) {
        arguments.first_part = crosses_ranks(s) ? piece * partition->n_holders : partition->own[piece].number;
        BTE_TRY(submit_cutting(s, arguments, bte_piece_home(s->exchanger, piece),
                               &(struct bte_buffer *){find_sum(s, pass, piece)}, group.partials, err));
    }
    for (int memory = 0; n_sources > 1 && memory < n_sources; memory++) {
        struct bte_buffer *pieces[BTE_MAX_PIECES], *partials[BTE_MAX_PARTIALS];
        arguments.n_pieces = partition->n_pieces;
        arguments.n_partials = 0;
        for (int piece = 0; piece < partition->n_pieces; piece++)
            pieces[piece] = find_cut(s, pass, memory, piece);
        for (int p = memory; p < pass.n_partials; p += n_sources)
            partials[arguments.n_partials++] = group.partials[p];
        BTE_TRY(submit_cutting(s, arguments, memory, pieces, partials, err));
    }
    return BTE_OK;
}

/* Each GPU starts with another source, so that none is asked by all at once. */
static int sum_memories(const struct bte_scatterer *s, struct bte_scattering_pass pass, int piece,
                        struct bte_error *err)
{
    const int n_sources = count_sources(s, pass);
    struct bte_buffer *cuts[BTE_MAX_GPUS];
    for (int i = 0; i < n_sources; i++)
        cuts[i] = find_cut(s, pass, (piece + i) % n_sources, piece);
    const struct bte_sum_arguments sum = {piece_size(s, pass.detail), n_sources, 1, pass.is_rough,
                                          pass.is_rough && crosses_ranks(s)};
    return bte_submit_sum(bte_piece_home(s->exchanger, piece), sum, cuts, find_sum(s, pass, piece), err);
}

static int sum_ranks(const struct bte_scatterer *s, struct bte_scattering_pass pass, int piece,
                     struct bte_error *err)
{
    const struct bte_exchanger *e = s->exchanger;
    const struct bte_message message = make_message(s, pass.detail, pass.is_rough);
    const struct bte_sum_arguments sum = {message.count, 1, bte_shares_received(e->collective, &e->roster),
                                          .from_singles = pass.is_rough};
    BTE_TRY(bte_submit_collective(e, piece, message, s->leaving[piece], s->arrived[piece], err));
    return sum.n_slices > 0 ? bte_submit_sum(bte_piece_home(e, piece), sum, &s->arrived[piece],
                                             s->moments[pass.detail][piece], err)
                            : BTE_OK;
}

int bte_submit_scatter(const struct bte_scatterer *s, struct bte_scattering_pass pass, struct bte_error *err)
{
    for (int piece = 0; piece < s->exchanger->partition->n_pieces; piece++) {
        if (count_sources(s, pass) > 1)
            BTE_TRY(sum_memories(s, pass, piece, err));
        if (crosses_ranks(s))
            BTE_TRY(sum_ranks(s, pass, piece, err));
    }
    return BTE_OK;
}

/* Placement on a DGX-2: 2 sockets of 24 cores with 2 threads each, and 8 GPUs on each socket. */
#include <hwloc.h>

#include "comm/placement.h"
#include "tests/unit/support.h"

enum { N_CORES = 48, N_GPUS = 16, SOCKET_CORES = 24, SOCKET_GPUS = 8, THREADS = 2, MAX_RANKS = 64 };

static hwloc_topology_t topology;
static struct bte_allowance allowances[MAX_RANKS];
static struct bte_placement placements[MAX_RANKS];

static void set_cores(cpu_set_t *set, int first, int count)
{
    CPU_ZERO(set);
    for (int processor = THREADS * first; processor < THREADS * (first + count); processor++)
        CPU_SET(processor, set);
}

static void show_gpu(int rank, int number)
{
    struct bte_gpu *gpu = &allowances[rank].gpus[allowances[rank].n_gpus++];
    *gpu = (struct bte_gpu){.uuid = {(char)number}};
    snprintf(gpu->address, sizeof gpu->address, "%02hhx:00.0", (unsigned char)number);
    set_cores(&gpu->near, number / SOCKET_GPUS * SOCKET_CORES, SOCKET_CORES);
}

static void allow(int rank, int first_core, int n_cores, int first_gpu, int n_gpus)
{
    set_cores(&allowances[rank].processors, first_core, n_cores);
    allowances[rank].n_gpus = 0;
    for (int g = 0; g < n_gpus; g++)
        show_gpu(rank, first_gpu + g);
}

static void place(int n_ranks)
{
    for (int rank = 0; rank < n_ranks; rank++)
        assert_ok(bte_place(topology, allowances, n_ranks, rank, &placements[rank], &err));
}

/* Every core and GPU has one rank, within that rank's allowance and on the socket of one of its GPUs. */
static void check_even_shares(int n_ranks)
{
    int core_users[N_CORES] = {0}, gpu_users[N_GPUS] = {0};
    place(n_ranks);
    for (int rank = 0; rank < n_ranks; rank++) {
        const struct bte_placement *p = &placements[rank];
        bool on_socket[2] = {false, false};
        assert_int_equal(p->n_cores, N_CORES / n_ranks);
        assert_int_equal(p->n_gpus, N_GPUS / n_ranks);
        assert_int_equal(p->ranks_per_gpu, 1);
        for (int g = 0; g < p->n_gpus; g++) {
            const long gpu = strtol(allowances[rank].gpus[p->gpus[g]].address, NULL, 16);
            gpu_users[gpu]++;
            on_socket[gpu / SOCKET_GPUS] = true;
        }
        for (int c = 0; c < p->n_cores; c++) {
            core_users[p->cores[c] / THREADS]++;
            assert_true(CPU_ISSET(p->cores[c], &allowances[rank].processors));
            assert_true(on_socket[p->cores[c] / THREADS / SOCKET_CORES]);
            assert_int_equal(p->cores[c], p->cores[0] + THREADS * c);
        }
    }
    for (int core = 0; core < N_CORES; core++)
        assert_int_equal(core_users[core], 1);
    for (int gpu = 0; gpu < N_GPUS; gpu++)
        assert_int_equal(gpu_users[gpu], 1);
}

static void unbound_ranks_share_the_node(void **state)
{
    (void)state;
    for (int n_ranks = 1; n_ranks <= N_GPUS; n_ranks *= 2) {
        for (int rank = 0; rank < n_ranks; rank++)
            allow(rank, 0, N_CORES, 0, N_GPUS);
        check_even_shares(n_ranks);
    }
}

/* Open MPI's default. */
static void ranks_on_alternate_sockets_get_the_gpus_there(void **state)
{
    (void)state;
    for (int n_ranks = 2; n_ranks <= N_GPUS; n_ranks *= 2) {
        for (int rank = 0; rank < n_ranks; rank++)
            allow(rank, rank % 2 * SOCKET_CORES, SOCKET_CORES, 0, N_GPUS);
        check_even_shares(n_ranks);
    }
}

/* Slurm's --cpus-per-task and --gpus-per-task. */
static void ranks_keep_what_they_were_given(void **state)
{
    (void)state;
    for (int rank = 0; rank < N_GPUS; rank++)
        allow(rank, 3 * rank, 3, rank, 1);
    check_even_shares(N_GPUS);
}

static void a_rank_far_from_its_gpu_stays_within_its_cores(void **state)
{
    (void)state;
    allow(0, 30, 2, 0, 1);
    place(1);
    assert_int_equal(placements[0].n_cores, 2);
    assert_int_equal(placements[0].cores[0], THREADS * 30);
}

static void too_many_ranks_share_gpus_and_run_unbound(void **state)
{
    (void)state;
    for (int rank = 0; rank < MAX_RANKS; rank++)
        allow(rank, 0, N_CORES, 0, N_GPUS);
    place(MAX_RANKS);
    for (int rank = 0; rank < MAX_RANKS; rank++) {
        assert_int_equal(placements[rank].n_cores, 0);
        assert_int_equal(placements[rank].ranks_per_gpu, 4);
        assert_int_equal(placements[rank].n_gpus, 1);
        assert_int_equal(placements[rank].gpus[0], rank / 4);
    }
}

static void mig_slices_are_not_shared(void **state)
{
    (void)state;
    for (int rank = 0; rank < 3; rank++)
        allow(rank, 0, N_CORES, rank, 1);
    memcpy(allowances[1].gpus[0].address, allowances[0].gpus[0].address, sizeof allowances->gpus->address);
    place(3);
    for (int rank = 0; rank < 3; rank++) {
        assert_int_equal(placements[rank].ranks_per_gpu, 1);
        assert_int_equal(placements[rank].shares_board, rank < 2);
    }
}

enum { FEW_GPUS = 6 };

/* By Hall's theorem: some set of GPUs must hold all the ranks that see no other. Lists are bit masks. */
static int least_crowding(const unsigned lists[], int n_ranks)
{
    int crowding = 1;
    for (unsigned set = 1; set < 1U << FEW_GPUS; set++) {
        int n_confined = 0;
        for (int rank = 0; rank < n_ranks; rank++)
            n_confined += (lists[rank] & ~set) == 0;
        crowding = BTE_MAX(crowding, BTE_CEIL_DIV(n_confined, __builtin_popcount(set)));
    }
    return crowding;
}

static int random_below(uint64_t *seed, int end)
{
    return (int)((next_random(seed) + 1) / 2 * end);
}

static void any_lists_are_shared_out_as_well_as_can_be(void **state)
{
    (void)state;
    uint64_t seed = 13;
    for (int trial = 0; trial < 500; trial++) {
        const int n_ranks = 1 + random_below(&seed, 8);
        unsigned lists[MAX_RANKS] = {0}, seen = 0;
        for (int rank = 0; rank < n_ranks; rank++) {
            allow(rank, 0, N_CORES, 0, 0);
            for (int draws = 1 + random_below(&seed, 5); draws > 0; draws--) {
                const int gpu = random_below(&seed, FEW_GPUS);
                if (!(lists[rank] >> gpu & 1))
                    show_gpu(rank, gpu);
                lists[rank] |= 1U << gpu;
            }
            seen |= lists[rank];
        }
        place(n_ranks);

        int n_users[FEW_GPUS] = {0}, crowding = 0;
        for (int rank = 0; rank < n_ranks; rank++)
            for (int g = 0; g < placements[rank].n_gpus; g++)
                n_users[(int)allowances[rank].gpus[placements[rank].gpus[g]].uuid[0]]++;
        for (int rank = 0; rank < n_ranks; rank++) {
            const struct bte_placement *p = &placements[rank];
            assert_true(p->n_gpus > 0);
            for (int g = 0; g < p->n_gpus; g++)
                assert_int_equal(n_users[(int)allowances[rank].gpus[p->gpus[g]].uuid[0]], p->ranks_per_gpu);
            crowding = BTE_MAX(crowding, p->ranks_per_gpu);
        }
        assert_int_equal(crowding, least_crowding(lists, n_ranks));
        for (int gpu = 0; gpu < FEW_GPUS; gpu++)
            assert_int_equal(n_users[gpu] > 0, seen >> gpu & 1);
    }
}

static int load_topology(void **state)
{
    (void)state;
    return hwloc_topology_init(&topology) ||
           hwloc_topology_set_synthetic(topology, "package:2 [numa] core:24 pu:2") ||
           hwloc_topology_load(topology);
}

static int free_topology(void **state)
{
    (void)state;
    hwloc_topology_destroy(topology);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unbound_ranks_share_the_node),
        cmocka_unit_test(ranks_on_alternate_sockets_get_the_gpus_there),
        cmocka_unit_test(ranks_keep_what_they_were_given),
        cmocka_unit_test(a_rank_far_from_its_gpu_stays_within_its_cores),
        cmocka_unit_test(too_many_ranks_share_gpus_and_run_unbound),
        cmocka_unit_test(mig_slices_are_not_shared),
        cmocka_unit_test(any_lists_are_shared_out_as_well_as_can_be),
    };
    return cmocka_run_group_tests(tests, load_topology, free_topology);
}

#include "comm/gpu_placement.h"

#include <string.h>

#include "base/memory.h"

enum { NONE = -1 };

/* One of the node's GPUs, whatever number each rank knows it by. */
struct device {
    const struct bte_gpu *gpu;
    int n_ranks; /* whose first GPU it is */
    bool visited;
};

struct user {
    const struct bte_allowance *allowance;
    int devices[BTE_MAX_GPUS]; /* of the GPUs that it sees */
    int first;                 /* the one of those that it is sure to get, or NONE */
    bool wants[BTE_MAX_GPUS], has[BTE_MAX_GPUS];
    int n_spares; /* that it has beyond the first */
};

struct node {
    struct device *devices;
    struct user *users;
    int n_devices, n_users;
};

static int find_device(struct node *node, const struct bte_gpu *gpu)
{
    for (int d = 0; d < node->n_devices; d++)
        if (memcmp(node->devices[d].gpu->uuid, gpu->uuid, sizeof gpu->uuid) == 0)
            return d;
    node->devices[node->n_devices].gpu = gpu;
    return node->n_devices++;
}

/* The user's number for a device, or NONE. */
static int number_of(const struct user *user, int device)
{
    for (int g = 0; g < user->allowance->n_gpus; g++)
        if (user->devices[g] == device)
            return g;
    return NONE;
}

static bool see_the_same(const struct user *a, const struct user *b)
{
    bool same = a->allowance->n_gpus == b->allowance->n_gpus;
    for (int g = 0; same && g < a->allowance->n_gpus; g++)
        same = number_of(b, a->devices[g]) != NONE;
    return same;
}

static int first_processor(const cpu_set_t *set)
{
    int processor = 0;
    while (processor < CPU_SETSIZE && !CPU_ISSET(processor, set))
        processor++;
    return processor;
}

/* Whether item i comes before item j, when items are sorted by their first processor. */
static bool precedes(const cpu_set_t *set_i, int i, const cpu_set_t *set_j, int j)
{
    const int difference = first_processor(set_i) - first_processor(set_j);
    return difference != 0 ? difference < 0 : i < j;
}

static struct device *first_device(const struct node *node, const struct user *user)
{
    return &node->devices[user->devices[user->first]];
}

/* Ranks that see the same GPUs line up along the node, as the GPUs do, and each wants its stretch. */
static void claim_stretch(const struct node *node, int me)
{
    struct user *user = &node->users[me];
    const struct bte_allowance *mine = user->allowance;
    int n_peers = 1, place = 0;
    for (int rank = 0; rank < node->n_users; rank++)
        if (rank != me && see_the_same(&node->users[rank], user)) {
            n_peers++;
            place += precedes(&node->users[rank].allowance->processors, rank, &mine->processors, me);
        }

    const int first = place * mine->n_gpus / n_peers, end = (place + 1) * mine->n_gpus / n_peers;
    for (int g = 0; g < mine->n_gpus; g++) {
        int gpu_place = 0;
        for (int other = 0; other < mine->n_gpus; other++)
            gpu_place += precedes(&mine->gpus[other].near, user->devices[other], &mine->gpus[g].near,
                                  user->devices[g]);
        user->wants[g] = first <= gpu_place && gpu_place < end;
        if (gpu_place == first) {
            user->first = g;
            first_device(node, user)->n_ranks++;
        }
    }
}

/* Moves a rank off a device, and others out of its way, so that only a device with under `few` ranks gains
 * one. This is an augmenting path of a bipartite matching. */
static bool relieve(const struct node *node, struct device *device, int few)
{
    device->visited = true;
    for (struct user *user = node->users; user < node->users + node->n_users; user++)
        for (int g = 0; g < user->allowance->n_gpus && first_device(node, user) == device; g++) {
            struct device *other = &node->devices[user->devices[g]];
            if (!other->visited && (other->n_ranks < few || relieve(node, other, few))) {
                device->n_ranks--;
                other->n_ranks++;
                user->first = g;
                return true;
            }
        }
    return false;
}

static bool relieve_any(const struct node *node)
{
    for (struct device *device = node->devices; device < node->devices + node->n_devices; device++) {
        for (int d = 0; d < node->n_devices; d++)
            node->devices[d].visited = false;
        if (device->n_ranks > 1 && relieve(node, device, device->n_ranks - 1))
            return true;
    }
    return false;
}

/* A GPU that is no rank's first goes to the rank with the fewest, of those that want it. */
static void give_spare(const struct node *node, int device)
{
    struct user *taker = NULL;
    for (struct user *user = node->users; user < node->users + node->n_users; user++) {
        const int g = number_of(user, device);
        if (g != NONE && user->wants[g] && (!taker || user->n_spares < taker->n_spares))
            taker = user;
    }
    if (taker) {
        taker->has[number_of(taker, device)] = true;
        taker->n_spares++;
    }
}

static void list_gpus(const struct node *node, const struct user *user, struct bte_placement *placement)
{
    placement->n_gpus = 0;
    for (int g = 0; g < user->allowance->n_gpus; g++)
        if (g == user->first || user->has[g])
            placement->gpus[placement->n_gpus++] = g;
    placement->ranks_per_gpu = placement->n_gpus > 0 ? first_device(node, user)->n_ranks : 1;
    placement->gpu_memory = placement->n_gpus > 0 ? user->allowance->gpus[placement->gpus[0]].memory : 0;
}

static bool share_a_board(const struct bte_allowance *allowances, const struct bte_placement *placements,
                          int a, int b)
{
    return placements[a].n_gpus > 0 && placements[b].n_gpus > 0 &&
           strcmp(allowances[a].gpus[placements[a].gpus[0]].address,
                  allowances[b].gpus[placements[b].gpus[0]].address) == 0;
}

int bte_place_gpus(const struct bte_allowance *allowances, int n_ranks, struct bte_placement *placements,
                   struct bte_error *err)
{
    BTE_SCOPED struct device *devices = NULL;
    BTE_SCOPED struct user *users = NULL;
    BTE_ALLOCATE(devices, (size_t)n_ranks * BTE_MAX_GPUS, err);
    BTE_ALLOCATE(users, n_ranks, err);
    struct node node = {devices, users, 0, n_ranks};
    for (int rank = 0; rank < n_ranks; rank++) {
        users[rank] = (struct user){.allowance = &allowances[rank], .first = NONE};
        for (int g = 0; g < allowances[rank].n_gpus; g++)
            users[rank].devices[g] = find_device(&node, &allowances[rank].gpus[g]);
    }

    for (int rank = 0; rank < n_ranks; rank++)
        claim_stretch(&node, rank);
    while (relieve_any(&node))
        continue;
    for (int d = 0; d < node.n_devices; d++)
        if (devices[d].n_ranks == 0)
            give_spare(&node, d);

    for (int rank = 0; rank < n_ranks; rank++)
        list_gpus(&node, &users[rank], &placements[rank]);
    for (int rank = 0; rank < n_ranks; rank++) {
        placements[rank].shares_board = false;
        for (int other = 0; other < n_ranks; other++)
            placements[rank].shares_board |=
                other != rank && share_a_board(allowances, placements, rank, other);
    }
    return BTE_OK;
}

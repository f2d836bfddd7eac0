#include "solver/transport/reflection.h"

#include <string.h>

#include "base/memory.h"
#include "mesh/vector3.h"

struct end {
    double flux;      /* weight x (s . n): positive for a beam that arrives, negative for one that leaves */
    double unmatched; /* what is left of its size */
    double image[3];
    double price, distance;
    int via; /* the ray whose beam the shortest path diverts to this one, or BTE_NONE */
    bool settled;
};

/* Successive shortest paths. A ray's weight is its flux until the plan is complete. */
struct planner {
    const struct bte_angles *angles;
    struct bte_reflection *reflection;
    struct end *ends; /* [beam] */
    int n_rays;
};

static bool is_open(const struct end *end)
{
    return end->unmatched > 1e-11 * fabs(end->flux);
}

static double reduced_cost(const struct planner *p, int from, int to)
{
    return -bte_dot(p->ends[from].image, p->angles->beams[to].vector) - p->ends[to].price;
}

static void relax(struct planner *p, int from, double distance, int via)
{
    for (int to = 0; to < p->angles->n_beams; to++) {
        struct end *end = &p->ends[to];
        const double through =
            end->flux < 0 && !end->settled ? distance + reduced_cost(p, from, to) : INFINITY;
        if (through < end->distance) {
            end->distance = through;
            end->via = via;
        }
    }
}

/* Dijkstra's search from an arriving beam to the nearest leaving one with room; BTE_NONE if none has. */
static int find_room(struct planner *p, int from)
{
    const int n_beams = p->angles->n_beams;
    for (int beam = 0; beam < n_beams; beam++) {
        p->ends[beam].distance = INFINITY;
        p->ends[beam].settled = false;
    }
    relax(p, from, 0, BTE_NONE);
    for (;;) {
        int nearest = BTE_NONE;
        for (int beam = 0; beam < n_beams; beam++)
            if (p->ends[beam].flux < 0 && !p->ends[beam].settled &&
                (nearest == BTE_NONE || p->ends[beam].distance < p->ends[nearest].distance))
                nearest = beam;
        if (nearest == BTE_NONE || is_open(&p->ends[nearest]))
            return nearest;
        p->ends[nearest].settled = true;
        for (int r = 0; r < p->n_rays; r++) {
            const struct bte_ray *ray = &p->reflection->rays[r];
            if (ray->to == nearest && ray->weight > 0)
                relax(p, ray->from, p->ends[nearest].distance - reduced_cost(p, ray->from, nearest), r);
        }
    }
}

static int add_flux(struct planner *p, struct bte_ray added, struct bte_error *err)
{
    for (int r = 0; r < p->n_rays; r++)
        if (p->reflection->rays[r].from == added.from && p->reflection->rays[r].to == added.to) {
            p->reflection->rays[r].weight += added.weight;
            return BTE_OK;
        }
    BTE_APPEND(p->reflection->rays, p->n_rays, added, err);
    return BTE_OK;
}

/* Sends as much as the path from `from` to `last` can take. */
static int augment(struct planner *p, int from, int last, struct bte_error *err)
{
    struct end *ends = p->ends;
    for (int beam = 0; beam < p->angles->n_beams; beam++)
        if (ends[beam].settled)
            ends[beam].price += ends[beam].distance - ends[last].distance;

    double flux = fmin(ends[from].unmatched, ends[last].unmatched);
    for (int to = last; ends[to].via != BTE_NONE; to = p->reflection->rays[ends[to].via].to)
        flux = fmin(flux, p->reflection->rays[ends[to].via].weight);
    ends[from].unmatched -= flux;
    ends[last].unmatched -= flux;

    int to = last;
    for (; ends[to].via != BTE_NONE; to = p->reflection->rays[ends[to].via].to) {
        p->reflection->rays[ends[to].via].weight -= flux;
        BTE_TRY(add_flux(p, (struct bte_ray){p->reflection->rays[ends[to].via].from, to, flux}, err));
    }
    return add_flux(p, (struct bte_ray){from, to, flux}, err);
}

static int sort_rays(const struct planner *p, struct bte_error *err)
{
    struct bte_reflection *reflection = p->reflection;
    BTE_SCOPED struct bte_ray *unsorted = reflection->rays;
    reflection->rays = NULL;
    BTE_ALLOCATE(reflection->rays, p->n_rays, err);
    BTE_ALLOCATE(reflection->first_ray, p->angles->n_beams + 1, err);
    for (int to = 0, n_sorted = 0; to < p->angles->n_beams; to++) {
        double total = 0;
        for (int r = 0; r < p->n_rays; r++)
            if (unsorted[r].to == to && unsorted[r].weight > 0) {
                reflection->rays[n_sorted++] = unsorted[r];
                total += unsorted[r].weight;
            }
        for (int r = reflection->first_ray[to]; r < n_sorted; r++)
            reflection->rays[r].weight /= total;
        reflection->first_ray[to + 1] = n_sorted;
    }
    return BTE_OK;
}

int bte_reflection_init(struct bte_reflection *reflection, const struct bte_angles *angles,
                        const double normal[3], struct bte_error *err)
{
    *reflection = (struct bte_reflection){0};
    memcpy(reflection->normal, normal, sizeof reflection->normal);
    BTE_SCOPED struct end *ends = NULL;
    BTE_ALLOCATE(ends, angles->n_beams, err);
    for (int beam = 0; beam < angles->n_beams; beam++) {
        const double cosine = bte_dot(angles->beams[beam].vector, normal);
        ends[beam].flux = fabs(cosine) > 1e-10 ? angles->beams[beam].weight * cosine : 0; /* or it grazes */
        ends[beam].unmatched = fabs(ends[beam].flux);
        bte_add_scaled(ends[beam].image, 1, angles->beams[beam].vector);
        bte_add_scaled(ends[beam].image, -2 * cosine, normal);
    }

    struct planner planner = {angles, reflection, ends, 0};
    for (int from = 0; from < angles->n_beams; from++)
        for (int to;
             ends[from].flux > 0 && is_open(&ends[from]) && (to = find_room(&planner, from)) != BTE_NONE;)
            BTE_TRY(augment(&planner, from, to, err));
    return sort_rays(&planner, err);
}

void bte_reflection_free(struct bte_reflection *reflection)
{
    free(reflection->first_ray);
    free(reflection->rays);
}

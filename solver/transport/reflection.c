#include "solver/transport/reflection.h"

#include <string.h>

#include "base/memory.h"
#include "mesh/vector3.h"

struct end {
    double flux;      /* weight x (s . n): positive for a beam that arrives, negative for one that leaves */
    double unmatched; /* what is left of its size */
    double rounding;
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
    return end->unmatched > end->rounding;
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

enum side { LEAVING = -1, ARRIVING = 1 };

static bool is_on(const struct planner *p, int beam, enum side side)
{
    return p->ends[beam].flux * side > 0;
}

/* Functions of direction are [beam]. This is their flux-weighted product over one side. */
static double product(const struct planner *p, const double *a, const double *b, enum side side)
{
    double sum = 0;
    for (int beam = 0; beam < p->angles->n_beams; beam++)
        sum += is_on(p, beam, side) ? fabs(p->ends[beam].flux) * a[beam] * b[beam] : 0;
    return sum;
}

static void remove_part(const struct planner *p, double *function, const double *unit, enum side side)
{
    const double part = product(p, function, unit, side);
    for (int beam = 0; beam < p->angles->n_beams; beam++)
        function[beam] -= is_on(p, beam, side) ? part * unit[beam] : 0;
}

/* Makes the function that follows `count` orthonormal ones so too, on each side. False if they span it. */
static bool orthonormalise(const struct planner *p, double *functions, int count)
{
    const int n = p->angles->n_beams;
    double *function = functions + count * n;
    for (enum side side = LEAVING; side <= ARRIVING; side += 2) {
        for (int earlier = 0; earlier < count; earlier++)
            remove_part(p, function, functions + earlier * n, side);
        const double norm = sqrt(product(p, function, function, side));
        if (norm < 1e-4)
            return false;
        for (int beam = 0; beam < n; beam++)
            function[beam] /= is_on(p, beam, side) ? norm : 1;
    }
    return true;
}

/* Of 1 and then the tangential parts of s. Returns their number, at most 3. */
static int find_kept_functions(const struct planner *p, double *functions)
{
    const int n = p->angles->n_beams;
    const double *normal = p->reflection->normal;
    int count = 0;
    for (int k = -1; k < 3 && count < 3; k++) {
        for (int beam = 0; beam < n; beam++) {
            const double *s = p->angles->beams[beam].vector;
            functions[count * n + beam] = k < 0 ? 1 : s[k] - bte_dot(s, normal) * normal[k];
        }
        count += orthonormalise(p, functions, count);
    }
    return count;
}

/* For each tangential function f, one sum takes its part of what arrives, and adds f - R f. The other takes
 * the part that R would make of the rest, and removes it. */
static int keep_momentum(const struct planner *p, struct bte_error *err)
{
    struct bte_reflection *r = p->reflection;
    const int n = p->angles->n_beams;
    BTE_SCOPED double *kept = NULL;
    BTE_ALLOCATE(kept, 3 * n, err);
    const int n_kept = find_kept_functions(p, kept);
    BTE_ALLOCATE(r->sums, 4 * n, err);
    double loss = 0;
    for (int k = 1; k < n_kept; k++) {
        const double *f = kept + k * n;
        double *restored = r->sums + 2 * (k - 1) * n, *removed = restored + n;
        for (int beam = 0; beam < n; beam++) {
            restored[beam] = f[beam];
            removed[beam] = is_on(p, beam, LEAVING) ? -f[beam] : 0;
        }
        for (const struct bte_ray *ray = r->rays; ray < r->rays + r->first_ray[n]; ray++) {
            restored[ray->to] -= ray->weight * f[ray->from];
            removed[ray->from] -= ray->weight * f[ray->to] * p->ends[ray->to].flux / p->ends[ray->from].flux;
        }
        for (int other = 0; other < n_kept; other++)
            remove_part(p, removed, kept + other * n, ARRIVING);
        loss += product(p, restored, restored, LEAVING);
    }
    r->n_sums = loss > 1e-18 ? 2 * (n_kept - 1) : 0;
    for (int i = 0; i < r->n_sums * n; i++)
        r->sums[i] *= is_on(p, i % n, LEAVING) ? 1 : p->ends[i % n].flux;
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
        ends[beam].rounding = angles->beams[beam].weight * (1e-11 * fabs(cosine) + 1e-14);
        bte_add_scaled(ends[beam].image, 1, angles->beams[beam].vector);
        bte_add_scaled(ends[beam].image, -2 * cosine, normal);
    }

    struct planner planner = {angles, reflection, ends, 0};
    for (int from = 0; from < angles->n_beams; from++)
        for (int to;
             ends[from].flux > 0 && is_open(&ends[from]) && (to = find_room(&planner, from)) != BTE_NONE;)
            BTE_TRY(augment(&planner, from, to, err));
    BTE_TRY(sort_rays(&planner, err));
    return keep_momentum(&planner, err);
}

void bte_reflection_free(struct bte_reflection *reflection)
{
    free(reflection->first_ray);
    free(reflection->rays);
    free(reflection->sums);
}

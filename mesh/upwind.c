#include "mesh/upwind.h"

#include <string.h>

#include "base/memory.h"
#include "mesh/vector3.h"

struct sorter {
    const struct bte_mesh *mesh;
    const uint8_t *open_faces;
    const double *direction;
    struct bte_upwind *order;
    uint8_t *waiting; /* [cell] inflow faces whose cell has not been visited */
    int32_t n_queued, n_visited;
};

static void classify_faces(const struct sorter *s)
{
    const struct bte_mesh *mesh = s->mesh;
    for (int32_t cell = 0; cell < mesh->n_cells; cell++) {
        struct bte_upwind_faces faces = {0};
        for (int face = 0; face < mesh->max_faces; face++) {
            const int32_t side = bte_side(mesh, cell, face);
            const double flow = bte_dot(s->direction, mesh->normal[side]);
            faces.in |= (flow < 0) << face;
            faces.out |= (flow > 0) << face;
        }
        faces.in &= s->open_faces[cell];
        faces.out &= s->open_faces[cell];
        s->order->faces[cell] = faces;
        s->order->n_cells += s->open_faces[cell] != BTE_NOT_VISITED;
    }
}

static void queue_first_level(struct sorter *s)
{
    s->n_queued = s->n_visited = s->order->n_levels = 0;
    for (int32_t cell = 0; cell < s->mesh->n_cells; cell++) {
        s->waiting[cell] = 0;
        for (int face = 0; face < s->mesh->max_faces; face++)
            s->waiting[cell] += s->order->faces[cell].in >> face & 1;
        if (s->waiting[cell] == 0 && s->open_faces[cell] != BTE_NOT_VISITED)
            s->order->cells[s->n_queued++] = cell;
    }
}

/* Kahn's algorithm, a level at a time, until no cell is ready. */
static void visit_levels(struct sorter *s)
{
    struct bte_upwind *order = s->order;
    int32_t n_queued = s->n_queued;
    while (s->n_visited < n_queued) {
        const int32_t first = s->n_visited, end = n_queued;
        for (int32_t place = first; place < end; place++) {
            const int32_t cell = order->cells[place];
            const int32_t *neighbours = &s->mesh->neighbour[bte_side(s->mesh, cell, 0)];
            for (unsigned out = order->faces[cell].out; out; out &= out - 1) {
                const int32_t next = neighbours[__builtin_ctz(out)];
                order->cells[n_queued] = next; /* kept only if it is ready, which no branch can predict */
                n_queued += --s->waiting[next] == 0;
            }
        }
        order->level_start[++order->n_levels] = s->n_visited = end;
    }
    s->n_queued = n_queued;
}

/* Kahn's algorithm again, but the cell that became ready last goes next. The ready ones wait at the far end
 * of the same array. */
static void visit_depth_first(struct sorter *s)
{
    struct bte_upwind *order = s->order;
    const int32_t n_cells = order->n_cells;
    int32_t top = n_cells + 1 - s->n_queued, n_visited = 0;
    memmove(order->cells + top, order->cells, s->n_queued * sizeof *order->cells);
    while (top <= n_cells) {
        const int32_t cell = order->cells[n_visited++] = order->cells[top++];
        const int32_t *neighbours = &s->mesh->neighbour[bte_side(s->mesh, cell, 0)];
        for (unsigned out = order->faces[cell].out; out; out &= out - 1) {
            const int32_t next = neighbours[__builtin_ctz(out)];
            order->cells[top - 1] = next;
            top -= --s->waiting[next] == 0;
        }
    }
    order->n_levels = s->n_visited = n_visited;
    for (int32_t place = 0; place <= n_visited; place++)
        order->level_start[place] = place;
}

/* False if a cycle stands in the way. */
static bool visit_all(struct sorter *s, enum bte_walk walk)
{
    queue_first_level(s);
    (walk == BTE_DEPTH_FIRST ? visit_depth_first : visit_levels)(s);
    return s->n_visited == s->order->n_cells;
}

/* A side through which a cell that is still waiting flows into this waiting one. */
static int32_t blocking_side(const struct sorter *s, int32_t cell)
{
    for (int face = 0;; face++) {
        const int32_t side = bte_side(s->mesh, cell, face);
        if (s->order->faces[cell].in >> face & 1 && s->waiting[s->mesh->neighbour[side]] > 0)
            return side;
    }
}

static int32_t blocking_cell(const struct sorter *s, int32_t cell)
{
    return s->mesh->neighbour[blocking_side(s, cell)];
}

/* Walks upwind from a waiting cell into a cycle (Floyd), and cuts the face of it that carries least. */
static void cut_cycle(struct sorter *s, int32_t start)
{
    const struct bte_mesh *mesh = s->mesh;
    int32_t slow = start, fast = start;
    do {
        slow = blocking_cell(s, slow);
        fast = blocking_cell(s, blocking_cell(s, fast));
    } while (slow != fast);

    int32_t weakest = blocking_side(s, slow);
    for (int32_t cell = blocking_cell(s, slow); cell != slow; cell = blocking_cell(s, cell)) {
        const int32_t side = blocking_side(s, cell);
        if (bte_dot(s->direction, mesh->normal[side]) > bte_dot(s->direction, mesh->normal[weakest]))
            weakest = side;
    }

    struct bte_upwind_faces *faces = s->order->faces;
    const int32_t cell = bte_side_cell(mesh, weakest);
    faces[cell].in ^= 1 << bte_side_face(mesh, weakest);
    faces[cell].cut |= 1 << bte_side_face(mesh, weakest);
    faces[mesh->neighbour[weakest]].out ^= 1 << bte_side_face(mesh, bte_side_across(mesh, weakest));
    s->order->n_cuts++;
    if (--s->waiting[cell] == 0)
        s->order->cells[s->n_queued++] = cell;
}

int bte_upwind_order(const struct bte_mesh *mesh, const uint8_t *open_faces, const double direction[3],
                     enum bte_walk walk, struct bte_upwind *order, struct bte_error *err)
{
    BTE_SCOPED uint8_t *waiting = NULL;
    *order = (struct bte_upwind){0};
    BTE_ALLOCATE(waiting, mesh->n_cells, err);
    BTE_ALLOCATE(order->cells, mesh->n_cells + 1, err);
    BTE_ALLOCATE(order->level_start, mesh->n_cells + 1, err);
    BTE_ALLOCATE(order->faces, mesh->n_cells, err);
    struct sorter s = {
        .mesh = mesh, .open_faces = open_faces, .direction = direction, .order = order, .waiting = waiting};

    classify_faces(&s);
    if (visit_all(&s, walk))
        return BTE_OK;

    queue_first_level(&s);
    visit_levels(&s);
    for (int32_t cell = 0; s.n_visited < order->n_cells; cell++)
        while (waiting[cell] > 0) {
            cut_cycle(&s, cell);
            visit_levels(&s);
        }
    visit_all(&s, walk); /* each cycle held up all that lay behind it */
    return BTE_OK;
}

void bte_upwind_free(struct bte_upwind *order)
{
    free(order->cells);
    free(order->level_start);
    free(order->faces);
}

/* The heat flow and temperature jump of each connected part of an interface. In a stack A|B|A, the sum over
 * a whole interface would cancel. */
#include <string.h>

#include "base/memory.h"
#include "base/sets.h"
#include "mesh/vector3.h"
#include "solver/results/solution.h"

/* The conductance is the slope that fits the faces' heat fluxes to their jumps best. That holds also where
 * heat enters an inclusion and leaves it again. */
struct fit {
    double heat_by_jump, area_by_jump_squared;
};

static bool faces_second_material(const struct bte_model *model, const struct bte_wall_face *face,
                                  int interface)
{
    return model->boundary.ports[face->first_port].crossing == 2 * interface;
}

/* Leaves part[f] as the first face of those that are connected to face f through their vertices. */
static void connect_faces(const struct bte_model *model, int interface, int32_t *face_at_vertex,
                          int32_t *part)
{
    const struct bte_mesh *mesh = model->mesh;
    memset(face_at_vertex, BTE_NONE, mesh->n_vertices * sizeof *face_at_vertex);
    bte_sets_start(part, model->boundary.n_faces);
    for (int32_t f = 0; f < model->boundary.n_faces; f++) {
        const struct bte_wall_face *face = &model->boundary.faces[f];
        const struct bte_shape_face *outline = bte_side_outline(mesh, face->side);
        for (int j = 0; faces_second_material(model, face, interface) && j < bte_face_size(outline); j++) {
            int32_t *seen = &face_at_vertex[bte_side_vertex(mesh, face->side, j)];
            if (*seen != BTE_NONE)
                bte_sets_join(part, f, *seen);
            *seen = f;
        }
    }
    for (int32_t f = 0; f < model->boundary.n_faces; f++)
        part[f] = bte_sets_root(part, f);
}

/* The centre and the jump are left as integrals over the area. */
static void add_face(const struct bte_solution *solution, int32_t f, struct bte_contact *contact,
                     struct fit *fit)
{
    const struct bte_boundary *boundary = &solution->model->boundary;
    const struct bte_wall_face *face = &boundary->faces[f];
    const double *temperature = solution->node_temperature;
    const double heat =
        (solution->face_heat[f] - solution->face_heat[boundary->face_of_side[face->partner_side]]) / 2;
    double area = 0, jump_area = 0, centre[3];
    for (int32_t p = face->first_port; p < face->end_port; p++) {
        const struct bte_port *port = &boundary->ports[p];
        area += boundary->port_area[p];
        jump_area += boundary->port_area[p] * (temperature[port->node] -
                                               temperature[boundary->ports[port->partner].node] - port->jump);
    }
    bte_side_centre(solution->model->mesh, face->side, centre);
    bte_add_scaled(contact->centre, area, centre);
    contact->area += area;
    contact->heat_flow += heat;
    contact->temperature_jump += jump_area;
    fit->heat_by_jump += heat * jump_area / area;
    fit->area_by_jump_squared += jump_area * jump_area / area;
}

/* K that the iteration may have left in a temperature, with a margin. */
static double find_noise(const struct bte_solution *solution)
{
    double largest = 0;
    for (int32_t node = 0; node < solution->model->space.n_nodes; node++)
        largest = fmax(largest, fabs(solution->node_temperature[node]));
    return 1e3 * solution->model->spec.settings.tolerance * largest;
}

int bte_measure_contacts(struct bte_solution *solution, struct bte_error *err)
{
    const struct bte_model *model = solution->model;
    const int32_t n_faces = model->boundary.n_faces;
    BTE_SCOPED int32_t *face_at_vertex = NULL, *part = NULL, *contact_of = NULL;
    BTE_SCOPED struct fit *fit = NULL;
    BTE_ALLOCATE(face_at_vertex, model->mesh->n_vertices, err);
    BTE_ALLOCATE(part, n_faces, err);
    BTE_ALLOCATE(contact_of, n_faces, err);
    BTE_ALLOCATE(fit, n_faces, err);
    for (int interface = 0; interface < model->spec.n_interfaces; interface++) {
        connect_faces(model, interface, face_at_vertex, part);
        for (int32_t f = 0; f < n_faces; f++) {
            if (!faces_second_material(model, &model->boundary.faces[f], interface))
                continue;
            if (part[f] == f) {
                contact_of[f] = solution->n_contacts;
                BTE_APPEND(solution->contacts, solution->n_contacts,
                           (struct bte_contact){.interface = interface}, err);
            }
            add_face(solution, f, &solution->contacts[contact_of[part[f]]], &fit[contact_of[part[f]]]);
        }
    }
    const double noise = find_noise(solution);
    for (int c = 0; c < solution->n_contacts; c++) {
        struct bte_contact *contact = &solution->contacts[c];
        const bool has_jump = fit[c].area_by_jump_squared > contact->area * noise * noise &&
                              model->spec.settings.equation != BTE_FOURIERS_LAW;
        contact->conductance = has_jump ? fit[c].heat_by_jump / fit[c].area_by_jump_squared : NAN;
        contact->temperature_jump /= contact->area;
        for (int k = 0; k < 3; k++)
            contact->centre[k] /= contact->area;
    }
    return BTE_OK;
}

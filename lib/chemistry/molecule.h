/* Graphs whose node labels are atoms and whose edge labels are bonds. */
#ifndef GGSD_CHEMISTRY_MOLECULE_H
#define GGSD_CHEMISTRY_MOLECULE_H

#include "chemistry/atom.h"
#include "graph/graph.h"

/* Whether its labels make it a molecule, possible or not. A graph with no nodes is none. */
bool graph_is_molecule(const ggsd_graph *graph);

/* The same as GGSD_OK, or else GGSD_ERROR_ARGUMENT with the reason. */
ggsd_status molecule_check_labels(const ggsd_graph *graph);

/* Whether it is a molecule in one fragment that RDKit's sanitisation would pass. */
ggsd_status molecule_test_valid(const ggsd_graph *graph, bool *valid);

/* The order of a bond that is yet to be made single or double. */
enum { AROMATIC = 4 };

/* Atoms and bonds laid over a graph's nodes and edges. */
typedef struct {
    const ggsd_graph *graph;
    atom *atoms;
    uint8_t *orders; /* beside each of the graph's neighbours */
} molecule;

/* Leaves atoms and orders zero. The graph must outlive it. Clear it even after a failure. */
ggsd_status molecule_init(molecule *made, const ggsd_graph *graph);

/* The same, and fills them from the labels of a graph that is a molecule. */
ggsd_status molecule_from_labels(molecule *made, const ggsd_graph *graph);
void molecule_clear(molecule *old);

/* Sets the order of the bond at neighbours[at] of `node`, as seen from both ends. */
void molecule_set_order(molecule *whole, uint32_t node, uint32_t at, uint8_t order);

/* The sum of an atom's bond orders, in which an aromatic bond counts as one. */
uint32_t molecule_bonds(const molecule *whole, uint32_t node);

/* Rewrites five-valent nitrogen, as in nitro groups and azides, and the oxyacids of halogens with
 * charges, as RDKit does. `hydrogens` has each atom's count of stated ones, or is NULL. */
void molecule_separate_charges(molecule *whole, const uint32_t *hydrogens);

#endif

#include "codelets/vector/layout.h"

#include <assert.h>
#include <stdlib.h>

void bte_layout_add(struct bte_layout *layout, struct bte_block block)
{
    assert(layout->n_blocks < BTE_MAX_BLOCKS);
    assert(layout->n_blocks == 0 || layout->blocks[layout->n_blocks - 1].owner <= block.owner);
    block.start = layout->size;
    layout->blocks[layout->n_blocks++] = block;
    layout->size += bte_block_size(&block);
}

void bte_layout_free(struct bte_layout *layout)
{
    for (int b = 0; b < layout->n_blocks; b++) {
        free(layout->blocks[b].dofs);
        free(layout->blocks[b].segments);
    }
    free(layout->weights);
}

void bte_layout_spread(const struct bte_layout *layout, const double *field, double *vector)
{
    for (const struct bte_block *block = layout->blocks; block < layout->blocks + layout->n_blocks; block++)
        for (size_t site = 0; site < block->n_sites; site++)
            for (size_t i = 0; i < bte_site_size(block); i++)
                *vector++ = field[block->dofs ? (size_t)block->dofs[site] : site];
}

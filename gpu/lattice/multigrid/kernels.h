// The members of lattice_gpu_multigrid.
#pragma once

#include "gpu/lattice/kernels.h"

TB_BEGIN_C

tb_status lattice_gpu_restrict(const lattice_queue *queue, const lattice_transfer *transfer);
tb_status lattice_gpu_prolong(const lattice_queue *queue, const lattice_transfer *transfer);
tb_status lattice_gpu_multiply(const lattice_queue *queue, const lattice_coarse_product *product);
tb_status lattice_gpu_project(const lattice_queue *queue, const lattice_series *series,
                              const lattice_field *x, lattice_terms products[]);
tb_status lattice_gpu_combine(const lattice_queue *queue, const lattice_combination *combination);
tb_status lattice_gpu_store(const tb_context *context, const lattice_field *columns,
                            const lattice_coarse_matrix *matrix);
tb_status lattice_gpu_invert(const tb_context *context, const lattice_field *columns, int order,
                             const lattice_field *room);
tb_status lattice_gpu_invert_roots(const tb_context *context, const lattice_field *columns,
                                   float shift);

TB_END_C

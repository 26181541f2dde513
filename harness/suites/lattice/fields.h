// The part of a problem that every lattice benchmark has: a gauge field.
//
// Arrays: "links" [t][z][y][x][mu][row][column][re, im], and "observables", the plaquette and the
// link trace of the links as they were read. Among several ranks, each one's arrays hold its slab.
#pragma once

#include "core/lattice/gauge.h"
#include "harness/suites/lattice/field_axes.h"
#include "reference/lattice/oracle.h"

// These serve as, or in, a benchmark's calls of the same names.
tb_status lattice_validate(const tb_values *axes, tb_values *remarks);
tb_status lattice_build_links(const tb_values *axes, tb_arrays *problem);

// Puts the plaquette and the link trace in the answer.
void lattice_answer_observables(const tb_trial *trial);

// A description of `count` spinor fields of one parity, for tb_arrays_add.
tb_array lattice_spinor_array(const char *name, const tb_arrays *problem, int64_t count);

// The problem's field in the case's gauge. The pool holds its temporal frame and its halo.
tb_status lattice_gauge_of(const tb_values *axes, const tb_arrays *problem, tb_pool *pool,
                           lattice_gauge *gauge);

oracle_lattice lattice_oracle_of(const tb_values *axes, const tb_arrays *problem);

// The same, and an array of spinors, within a slab's halo. The pool holds the copies.
tb_status lattice_oracle_slab(const tb_values *axes, const tb_arrays *problem, tb_pool *pool,
                              oracle_lattice *lattice);
tb_status lattice_oracle_spinors(const tb_values *axes, const tb_array *spinors, tb_pool *pool,
                                 const oracle_spinor **wide);

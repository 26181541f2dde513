// Spinor fields between the host and a device.
//
// The host's form is [count][half index][spin][colour][re, im] in double, in the DeGrand-Rossi
// basis and the gauge of the stored links. The device's is the operator's layout, in the UKQCD
// basis and the field's temporal gauge if it has one.
#pragma once

#include "core/lattice/backend.h"
#include "core/lattice/gauge.h"

// i s_k, the blocks of the UKQCD basis's g_k.
static const double complex lattice_i_pauli[3][2][2] = {
    {{0, I}, {I, 0}}, {{0, 1}, {-1, 0}}, {{I, 0}, {0, -I}}};

// Takes a zeroed field from the context's device memory.
tb_status lattice_field_create(const tb_context *context, const lattice_layout *layout, int parity,
                               int count, lattice_field *field);

tb_status lattice_field_upload(const tb_context *context, const lattice_gauge *gauge,
                               const double *spinors, const lattice_field *field);

tb_status lattice_field_download(const tb_context *context, const lattice_gauge *gauge,
                                 const lattice_field *field, double *spinors);

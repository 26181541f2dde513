// The vectors from which one sweep proves the intervals of a property without a time bound.
//
// Each such operator has a slot, of two numbers for each of the chain's states:
//   where a value x is sought     x, and a number t with t > P t, such as the expected steps
//   in a bottom component         the average that x was solved for or a second bias, and a bias h
// They stay on the device until they are read.
#pragma once

#include "core/base/context.h"
#include "core/markov/problem.h"

enum { MARKOV_VALUE_ROW, MARKOV_BOUND_ROW, MARKOV_CERTIFICATE_ROWS };

// A row's entries in a set: a vector on the device, or without one a diagram.
typedef struct {
    int slot, row;
    dd set;
    double *vector;
    dd diagram;
} markov_piece_of_proof;

// A zeroed one is empty. It needs the chain's forest for as long as it is read.
typedef struct {
    tb_pool device;
    markov_piece_of_proof *pieces;
    int64_t count;
} markov_certificate;

// A later piece replaces what earlier ones have in the same place.
void markov_certificate_add(markov_certificate *certificate, dd_forest *forest,
                            markov_piece_of_proof piece);

// Writes into [slot][row][state], and leaves the entries for which it has no piece.
tb_status markov_certificate_read(const markov_certificate *certificate, const tb_context *context,
                                  const markov_chain *chain, double *entries);

void markov_certificate_release(markov_certificate *certificate);

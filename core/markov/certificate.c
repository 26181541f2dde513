#include "core/markov/certificate.h"

#include <stdlib.h>

#include "core/markov/numbering.h"
#include "core/markov/operations.h"

void markov_certificate_add(markov_certificate *certificate, dd_forest *forest,
                            markov_piece_of_proof piece) {
    dd_keep(forest, piece.set);
    dd_keep(forest, piece.diagram);
    certificate->pieces = tb_grow(certificate->pieces, certificate->count, sizeof piece);
    certificate->pieces[certificate->count++] = piece;
}

static tb_status read_piece(const markov_piece_of_proof *piece, const tb_context *context,
                            const markov_chain *chain, tb_pool *scratch, double *row) {
    markov_selection places;
    double *entries = NULL;
    TB_TRY(markov_select(chain->forest, piece->set, chain->states, scratch, &places));
    if (piece->vector) {
        TB_TRY(tb_pool_take(scratch, places.count, sizeof *entries, &entries));
        TB_TRY(tb_device_memory(context)->copy(entries, piece->vector,
                                               (size_t)places.count * sizeof *entries));
    } else {
        TB_TRY(markov_spell_out(chain->forest, piece->diagram, piece->set, scratch, &entries));
    }
    for (int64_t i = 0; i < places.count; i++)
        row[places.numbers[i]] = entries[i];
    return TB_OK;
}

tb_status markov_certificate_read(const markov_certificate *certificate, const tb_context *context,
                                  const markov_chain *chain, double *entries) {
    const int64_t states = (int64_t)dd_count_states(chain->forest, chain->states);
    tb_status status = TB_OK;
    for (int64_t i = 0; i < certificate->count && status == TB_OK; i++) {
        const markov_piece_of_proof *piece = &certificate->pieces[i];
        const int64_t row = (int64_t)piece->slot * MARKOV_CERTIFICATE_ROWS + piece->row;
        tb_pool scratch = {0};
        status = read_piece(piece, context, chain, &scratch, entries + row * states);
        tb_pool_release(&scratch);
    }
    return status;
}

void markov_certificate_release(markov_certificate *certificate) {
    tb_pool_release(&certificate->device);
    free(certificate->pieces);
    *certificate = (markov_certificate){0};
}

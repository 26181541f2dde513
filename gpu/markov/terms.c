#include "gpu/markov/terms.h"

#include <stdlib.h>

#include "core/base/map.h"

typedef struct {
    const markov_layout *layout;
    tb_pool pool;
    markov_slicing slicing;
    markov_slice_terms *slices;
    tb_map known_words, prefixes, shapes;
    unsigned char *words;
    markov_gpu_term *terms;
    markov_gpu_tile *tiles;
    int32_t *columns;
    int64_t units, term_count;
} assembler;

// Moves a term's words to the common store, unless they are there already.
static void share_words(assembler *a, markov_gpu_term *term, const unsigned char *own) {
    const int units = markov_units_of((markov_term_kind)term->instance_and_kind);
    const size_t bytes = (size_t)units * MARKOV_UNIT_BYTES;
    if (units == 0)
        return;
    own += (size_t)term->unit * MARKOV_UNIT_BYTES;
    uint64_t hash = bytes, word = 0;
    for (size_t at = 0; at < bytes; at += sizeof word) {
        memcpy(&word, own + at, sizeof word);
        hash = tb_scramble(hash ^ word);
    }
    const int64_t earlier = tb_map_intern(&a->known_words, hash, a->units);
    const bool is_known = earlier + units <= a->units &&
                          memcmp(a->words + earlier * MARKOV_UNIT_BYTES, own, bytes) == 0;
    term->unit = (uint32_t)(is_known ? earlier : a->units);
    for (int i = 0; i < units && !is_known; i++, a->units++) {
        a->words = tb_grow(a->words, a->units, MARKOV_UNIT_BYTES);
        memcpy(a->words + a->units * MARKOV_UNIT_BYTES, own + i * MARKOV_UNIT_BYTES,
               MARKOV_UNIT_BYTES);
    }
}

static tb_status split_slices(assembler *a, int value_bits) {
    const int64_t count = a->slicing.slice_count;
    TB_TRY(tb_pool_take(&a->pool, count, sizeof *a->slices, &a->slices));
#pragma omp parallel for schedule(dynamic, 16) if (count > 256)
    for (int64_t i = 0; i < count; i++)
        a->slices[i] = markov_split_slice(&a->slicing.slices[i], value_bits);
    for (const markov_slice_terms *slice = a->slices; slice < a->slices + count; slice++) {
        for (int32_t k = 0; k < slice->count; k++)
            share_words(a, &slice->terms[k], slice->words);
        free(slice->words);
        tb_pool_own(&a->pool, slice->terms);
    }
    return TB_OK;
}

// Returns how many it listed.
static int64_t list_terms(assembler *a, const markov_block_row *b, int32_t offset) {
    const int64_t first = a->term_count;
    for (uint32_t kind = MARKOV_RUN; kind <= MARKOV_SPILL; kind++)
        for (int64_t i = b->first; i < b->end; i++) {
            const markov_slice_terms *slice =
                &a->slices[a->slicing.first_slices[a->layout->instances[i].node] +
                           offset / MARKOV_TILE_ROWS];
            for (int32_t k = 0; k < slice->count; k++) {
                markov_gpu_term term = slice->terms[k];
                if (term.instance_and_kind != kind)
                    continue;
                term.instance_and_kind |= (uint32_t)(i - b->first) << MARKOV_KIND_BITS;
                a->terms = tb_grow(a->terms, a->term_count, sizeof term);
                a->terms[a->term_count++] = term;
            }
        }
    return a->term_count - first;
}

// The first tile of the first block row with the same submatrices. `own` is this one's.
static int64_t first_alike(assembler *a, const markov_block_row *b, int64_t own) {
    int64_t prefix = 0;
    for (int64_t i = b->first; i < b->end; i++)
        prefix = tb_map_intern(&a->prefixes,
                               (uint64_t)prefix << 32 | (uint32_t)a->layout->instances[i].node,
                               a->prefixes.count + 1);
    return prefix ? tb_map_intern(&a->shapes, (uint64_t)prefix, own) : own;
}

static tb_status list_tiles(assembler *a) {
    const markov_layout *layout = a->layout;
    TB_TRY(tb_pool_take(&a->pool, a->slicing.tile_count, sizeof *a->tiles, &a->tiles));
    TB_TRY(tb_pool_take(&a->pool, layout->instance_count, sizeof *a->columns, &a->columns));
    for (int64_t i = 0; i < layout->instance_count; i++)
        a->columns[i] = layout->instances[i].column;
    for (int64_t i = 0, alike = 0; i < a->slicing.tile_count; i++, alike++) {
        const markov_tile tile = a->slicing.tiles[i];
        const markov_block_row *b = &layout->block_rows[tile.block_row];
        alike = tile.offset == 0 ? first_alike(a, b, i) : alike;
        a->tiles[i] = a->tiles[alike];
        if (alike == i) {
            a->tiles[i].first_term = (uint32_t)a->term_count;
            const int64_t count = list_terms(a, b, tile.offset);
            if (count >> (32 - MARKOV_ROWS_BITS) || (a->term_count | b->end | a->units) >> 31)
                return TB_FAIL(TB_UNSUPPORTED, "this level makes too many terms");
            a->tiles[i].terms_and_rows = (uint32_t)(count << MARKOV_ROWS_BITS | tile.rows);
        }
        a->tiles[i].row = b->row + tile.offset;
        a->tiles[i].first_instance = (uint32_t)b->first;
    }
    return TB_OK;
}

static tb_status assemble(const tb_context *context, assembler *a, markov_terms *t,
                          markov_bytes *bytes) {
    const int64_t instances = a->layout->instance_count;
    while (markov_value_count(a->layout) > INT64_C(1) << t->value_bits)
        t->value_bits++;
    TB_TRY(markov_slice_layout(a->layout, MARKOV_TILE_ROWS, &a->pool, &a->slicing));
    TB_TRY(split_slices(a, t->value_bits));
    TB_TRY(list_tiles(a));
    t->tile_count = a->slicing.tile_count;
    for (int64_t i = 0; i < t->tile_count; i++) {
        const int64_t count = a->tiles[i].terms_and_rows >> MARKOV_ROWS_BITS;
        t->longest_tile = count > t->longest_tile ? count : t->longest_tile;
        t->visited_terms += count;
    }
    bytes->submatrices +=
        (double)a->units * MARKOV_UNIT_BYTES + (double)a->term_count * sizeof *a->terms;
    bytes->instances = (double)instances * sizeof *a->columns;
    bytes->slices = (double)t->tile_count * sizeof *a->tiles;
    TB_TRY(tb_device_copy(context, a->words, a->units, MARKOV_UNIT_BYTES, &t->words));
    TB_TRY(tb_device_copy(context, a->terms, a->term_count, sizeof *a->terms, &t->terms));
    TB_TRY(tb_device_copy(context, a->columns, instances, sizeof *a->columns, &t->columns));
    return tb_device_copy(context, a->tiles, t->tile_count, sizeof *a->tiles, &t->tiles);
}

tb_status markov_make_terms(const tb_context *context, const markov_layout *layout,
                            markov_terms *terms, markov_bytes *bytes) {
    assembler a = {.layout = layout};
    const tb_status status = assemble(context, &a, terms, bytes);
    tb_map_release(&a.known_words);
    tb_map_release(&a.prefixes);
    tb_map_release(&a.shapes);
    free(a.words);
    free(a.terms);
    tb_pool_release(&a.pool);
    return status;
}

#include "core/lattice/layout.h"

#include <math.h>

enum { HALF_SPINOR_REALS = LATTICE_SPINOR_REALS / 2 };

size_t lattice_spinor_bytes(tb_precision precision) {
    return LATTICE_SPINOR_REALS * tb_precision_bytes(precision) +
           (precision == TB_HALF ? sizeof(float) : 0);
}

static uint16_t to_fixed(double value) {
    const double offset = value * LATTICE_FIXED_ONE + (LATTICE_FIXED_ZERO + 0.5);
    return offset >= UINT16_MAX ? UINT16_MAX : offset >= 1 ? (uint16_t)offset : 1;
}

static void put_number(tb_precision precision, void *numbers, int at, double value) {
    if (precision == TB_DOUBLE)
        ((double *)numbers)[at] = value;
    else if (precision == TB_SINGLE)
        ((float *)numbers)[at] = (float)value;
    else
        ((uint16_t *)numbers)[at] = to_fixed(value);
}

static double get_number(tb_precision precision, const void *numbers, int at) {
    if (precision == TB_DOUBLE)
        return ((const double *)numbers)[at];
    if (precision == TB_SINGLE)
        return ((const float *)numbers)[at];
    return (((const uint16_t *)numbers)[at] - LATTICE_FIXED_ZERO) * (1.0 / LATTICE_FIXED_ONE);
}

// Where each of a lane's `count` numbers lies in its record.
static void find_places(const lattice_layout *layout, int lane, int count, int places[]) {
    for (int first = 0; first < count; first += layout->chunk) {
        const int width = count - first < layout->chunk ? count - first : layout->chunk;
        for (int i = 0; i < width; i++)
            places[first + i] = first * layout->lanes + lane * width + i;
    }
}

void lattice_put_record(const lattice_layout *layout, void *records, int64_t slot,
                        const double *numbers, int count) {
    const int lane = (int)slot % layout->lanes;
    char *record = (char *)records +
                   (size_t)(slot - lane) * (size_t)count * tb_precision_bytes(layout->precision);
    int places[count];
    find_places(layout, lane, count, places);
    for (int i = 0; i < count; i++)
        put_number(layout->precision, record, places[i], numbers[i]);
}

typedef struct {
    size_t block, scale; // Byte offsets in the field.
    int places[LATTICE_SPINOR_REALS];
} spinor_places;

static spinor_places find_spinor(const lattice_layout *layout, int64_t slot) {
    const int lane = (int)slot % layout->lanes;
    spinor_places at = {.block = (size_t)(slot - lane) * lattice_spinor_bytes(layout->precision)};
    at.scale = at.block + (size_t)layout->lanes * LATTICE_SPINOR_REALS * sizeof(uint16_t) +
               (size_t)lane * sizeof(float);
    find_places(layout, lane, HALF_SPINOR_REALS, at.places);
    for (int i = 0; i < HALF_SPINOR_REALS; i++)
        at.places[HALF_SPINOR_REALS + i] = at.places[i] + HALF_SPINOR_REALS * layout->lanes;
    return at;
}

void lattice_put_spinor(const lattice_layout *layout, void *field, int64_t slot,
                        const double spinor[LATTICE_SPINOR_REALS]) {
    const spinor_places at = find_spinor(layout, slot);
    double factor = 1;
    if (layout->precision == TB_HALF) {
        float largest = 0;
        for (int i = 0; i < LATTICE_SPINOR_REALS; i++)
            largest = fabsf((float)spinor[i]) > largest ? fabsf((float)spinor[i]) : largest;
        *(float *)((char *)field + at.scale) = largest;
        factor = largest > 0 ? 1.0 / largest : 0;
    }
    for (int i = 0; i < LATTICE_SPINOR_REALS; i++)
        put_number(layout->precision, (char *)field + at.block, at.places[i], factor * spinor[i]);
}

void lattice_get_spinor(const lattice_layout *layout, const void *field, int64_t slot,
                        double spinor[LATTICE_SPINOR_REALS]) {
    const spinor_places at = find_spinor(layout, slot);
    const double factor =
        layout->precision == TB_HALF ? *(const float *)((const char *)field + at.scale) : 1;
    for (int i = 0; i < LATTICE_SPINOR_REALS; i++)
        spinor[i] =
            factor * get_number(layout->precision, (const char *)field + at.block, at.places[i]);
}

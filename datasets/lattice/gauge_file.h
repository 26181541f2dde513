// Gauge files of any format that we know:
// reading with every check that the file allows, and writing.
#pragma once

#include "datasets/lattice/encoding.h"

typedef struct {
    const char *path;
    lattice_header header;
    lattice_geometry geometry;
    tb_pool mapping;
    // Filled in by lattice_file_read.
    lattice_observables measured;
    double unitarity_error;
} lattice_file;

// Reads the header, and checks the file's size. `volume` gives the extents of a file that states
// none, must agree with one that does, and may be NULL. Close the file whatever this returns.
tb_status lattice_file_open(const char *path, const char *volume, lattice_file *file);

// Reads the links into `gauge`, which has the file's geometry or a slab of it. Refuses a wrong
// checksum, links that are not in SU(3), and a plaquette or link trace other than the header's.
tb_status lattice_file_read(lattice_file *file, const lattice_gauge *gauge);

// The first of those checks alone, which takes no memory.
tb_status lattice_file_check_sum(const lattice_file *file);

void lattice_file_close(lattice_file *file);

#define LATTICE_WRITTEN_FORMATS "nersc,ildg"

// Writes all 18 numbers of each link in double.
tb_status lattice_file_write(const char *path, const char *format, const lattice_gauge *gauge);

// By its first bytes.
bool lattice_is_gauge_file(tb_bytes bytes);

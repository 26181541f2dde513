// The gauge file formats. Each can tell its files by their first bytes, and read their headers.
#pragma once

#include "datasets/lattice/encoding.h"

bool lattice_is_nersc(tb_bytes file);
tb_status lattice_parse_nersc(tb_bytes file, lattice_header *header);
void lattice_write_nersc(FILE *file, const lattice_gauge *gauge, tb_bytes data);

// LIME is the container of both ILDG and SciDAC files.
bool lattice_is_lime(tb_bytes file);
tb_status lattice_parse_lime(tb_bytes file, lattice_header *header);
void lattice_write_ildg(FILE *file, const lattice_gauge *gauge, tb_bytes data);

bool lattice_is_milc(tb_bytes file);
tb_status lattice_parse_milc(tb_bytes file, lattice_header *header);

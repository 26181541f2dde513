sources += files(
  'lattice/encoding.c',
  'lattice/gauge_file.c',
  'lattice/generate.c',
  'lattice/heat_bath.c',
  'lattice/lime.c',
  'lattice/milc.c',
  'lattice/nersc.c',
  'lattice/xml.c',
)

sources += files(
  'blas.c',
  'circuit/backend.c',
  'circuit/oracle.c',
  'lattice/backend.c',
  'lattice/kernels.c',
  'lattice/lanes.c',
  'lattice/multigrid.c',
  'lattice/oracle.c',
  'lattice/passes.c',
  'machine/backend.c',
  'machine/oracle.c',
  'markov/backend.c',
  'markov/oracle_certificates.c',
  'markov/oracle_check.c',
  'markov/oracle_elimination.c',
  'markov/oracle_intervals.c',
  'markov/oracle_paths.c',
  'markov/oracle_rows.c',
  'markov/oracle_solvers.c',
  'markov/patches.c',
  'phylo/backend.c',
  'phylo/oracle.c',
  'phylo/oracle_sets.c',
  'phylo/oracle_sums.c',
  'phylo/tables.c',
  'phylo/tiling.c',
  'phylo/wide_backend.c',
)

# A template is compiled for each instruction set and storage width; the program chooses at run time.
instruction_sets = {'plain': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {
    'avx2': ['-mavx2', '-mfma'],
    'avx512': ['-mavx512f', '-mavx512dq', '-mavx512vl', '-mfma', '-mprefer-vector-width=512'],
  }
endif

templates = {
  '64': files('circuit/kernels_tmpl.c', 'lattice/kernels_tmpl.c', 'machine/kernels_tmpl.c', 'markov/kernels_tmpl.c', 'markov/passes_tmpl.c',
              'phylo/kernels_tmpl.c'),
  '32': files('circuit/kernels_tmpl.c', 'lattice/coarse_tmpl.c', 'lattice/kernels_tmpl.c', 'machine/kernels_tmpl.c', 'markov/kernels_tmpl.c', 'phylo/kernels_tmpl.c'),
  '16': files('lattice/kernels_tmpl.c'),
}

foreach simd, flags : instruction_sets
  foreach bits, files : templates
    parts += static_library(f'kernels_@simd@_@bits@', files,
                            c_args: flags + ['-ffp-contract=fast', f'-DSIMD=@simd@', f'-DBITS=@bits@'],
                            include_directories: root, dependencies: libraries)
  endforeach
endforeach

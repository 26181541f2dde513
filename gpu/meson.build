nvcc_flags = []
if not have_cuda
  sources += files('runtime/absent.c')
  subdir_done()
endif

host_sources = files(
  'circuit/backend.c',
  'lattice/backend.c',
  'lattice/passes.c',
  'markov/cusparse_backend.c',
  'markov/gather_backend.c',
  'markov/paper_backend.c',
  'markov/slice_terms.c',
  'markov/terms.c',
  'phylo/common_buffers.c',
  'phylo/paper_backend.c',
  'phylo/path_design.c',
  'phylo/piece_design.c',
  'phylo/piece_tasks.c',
  'phylo/walk_backend.c',
  'phylo/wide_backend.c',
  'runtime/device.c',
  'runtime/energy.c',
  'runtime/library.c',
  'runtime/replay.c',
)

kernels = files(
  'circuit/chains.cu',
  'circuit/collect.cu',
  'circuit/count.cu',
  'circuit/gather.cu',
  'circuit/naive.cu',
  'circuit/nodes.cu',
  'circuit/parameters.cu',
  'lattice/advance.cu',
  'lattice/batch.cu',
  'lattice/dslash.cu',
  'lattice/hop.cu',
  'lattice/multigrid/coarse.cu',
  'lattice/multigrid/dense.cu',
  'lattice/multigrid/series.cu',
  'lattice/multigrid/transfer.cu',
  'lattice/slab.cu',
  'lattice/vectors.cu',
  'machine/backend.cu',
  'markov/gather.cu',
  'markov/passes.cu',
  'markov/scatter.cu',
  'markov/vectors.cu',
  'phylo/long_edges.cu',
  'phylo/paper.cu',
  'phylo/paths_down.cu',
  'phylo/paths_up.cu',
  'phylo/piece_links.cu',
  'phylo/pieces.cu',
  'phylo/sums.cu',
  'phylo/tables.cu',
  'phylo/wide.cu',
  'runtime/blas.cu',
  'runtime/probes.cu',
  'runtime/sparse.cu',
)

# These use instructions that only Hopper has, where they are compiled for it.
hopper_kernels = files('circuit/tiles.cu')

# The toolkit is where nvcc really is, or in the system's own folders.
fs = import('fs')
toolkit = fs.parent(fs.parent(run_command('realpath', nvcc.full_path(), check: true).stdout().strip()))

nvcc_flags = ['-std=c++17', '-O3', '-lineinfo', '-DTB_HAVE_CUDA=1',
              '-DTB_HAVE_HOPPER_CODE=@0@'.format((newest_gpu.to_int() >= 90).to_int()),
              '-Xcompiler=-fPIC,-Wall,-Wextra,-Wno-unused-parameter']
foreach architecture : get_option('gpu_arch')
  nvcc_flags += f'-gencode=arch=compute_@architecture@,code=sm_@architecture@'
endforeach
nvcc_flags += f'-gencode=arch=compute_@newest_gpu@,code=compute_@newest_gpu@'
if get_option('werror')
  nvcc_flags += ['-Werror=all-warnings', '-Xcompiler=-Werror']
endif

# Meson's own CUDA support does not track headers, so kernels would go stale in silence.
ccache = find_program('ccache', required: false)
compiler = ccache.found() ? [ccache, [nvcc.full_path()]] : [nvcc, []]
file_flags = ['-I', meson.project_source_root(), '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@']
compile_cuda = generator(compiler[0], output: '@BASENAME@.cu.o', depfile: '@BASENAME@.cu.d',
                         arguments: compiler[1] + nvcc_flags + file_flags)

hopper_flags = []
foreach flag : nvcc_flags
  hopper_flags += flag.replace('compute_90,code=sm_90', 'compute_90a,code=sm_90a')
endforeach
compile_hopper = generator(compiler[0], output: '@BASENAME@.cu.o', depfile: '@BASENAME@.cu.d',
                           arguments: compiler[1] + hopper_flags + file_flags)

libraries += [
  cc.find_library('cudart_static', static: true, dirs: [toolkit / 'lib64', toolkit / 'lib']),
  cc.find_library('stdc++'),
  cc.find_library('rt'),
]

parts += static_library('gpu', host_sources,
                        compile_cuda.process(kernels, preserve_path_from: meson.current_source_dir()),
                        compile_hopper.process(hopper_kernels, preserve_path_from: meson.current_source_dir()),
                        c_args: [f'-DTB_OLDEST_GPU=@oldest_gpu@', '-DTB_CUDA_LIBRARY_FOLDER="@0@"'.format(toolkit / 'lib64')],
                        include_directories: [root, include_directories(toolkit / 'include', is_system: true)],
                        dependencies: libraries)

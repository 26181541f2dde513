project('twinbench', 'c',
        version: '1.1.0',
        meson_version: '>= 1.0',
        default_options: ['c_std=c11', 'buildtype=release', 'warning_level=3'])

cc = meson.get_compiler('c')
root = include_directories('.')

# C11 turns fused multiply-add off. The oracle and the generators keep it off, so that they give
# the same bits on every processor; the kernels turn it on. Functions start on a cache line, or else
# a change elsewhere in the program could move a kernel's time by 8%.
common_flags = ['-D_GNU_SOURCE', '-ffp-contract=off', '-fno-math-errno'] + cc.get_supported_arguments(
  '-falign-functions=64', '-fcx-limited-range',
  '-Wshadow', '-Wconversion', '-Wno-sign-conversion', '-Wstrict-prototypes',
  '-Wmissing-prototypes', '-Wno-unused-parameter', '-Wno-overlength-strings',
  '-Wno-pass-failed') # clang warns of each `omp simd` loop that it leaves scalar.
add_project_arguments(common_flags, language: 'c')

cc.has_header('Random123/philox.h', required: true)
libraries = [
  cc.find_library('m'),
  cc.find_library('atomic', required: false), # For clang's OpenMP reductions of long doubles.
  dependency('openmp'),
  dependency('openblas'),
  dependency('jansson', version: '>= 2.14'),
  dependency('yajl', version: '>= 2.1'),
  dependency('icu-uc'),
  dependency('zlib'),
  dependency('libcrypto'),
  dependency('threads'),
  dependency('dl'),
]

nvcc = find_program('nvcc', dirs: ['/usr/local/cuda/bin', '/opt/cuda/bin'], required: get_option('cuda'))
# Meson's own idea of nvcc's version is the year of its copyright.
nvcc_version = nvcc.found() ? run_command(nvcc, '--version', check: true).stdout().split(', V')[-1].split()[0] : 'none'

oldest_gpu = get_option('gpu_arch')[0]
newest_gpu = oldest_gpu
foreach architecture : get_option('gpu_arch')
  rest = architecture
  foreach digit : range(10)
    rest = rest.replace(digit.to_string(), '')
  endforeach
  assert(rest == '', f'-Dgpu_arch takes plain numbers, such as 90 for sm_90, and not @architecture@')
  oldest_gpu = architecture.to_int() < oldest_gpu.to_int() ? architecture : oldest_gpu
  newest_gpu = architecture.to_int() > newest_gpu.to_int() ? architecture : newest_gpu
endforeach

lack = ''
if nvcc.found() and nvcc_version.version_compare('< 12.4')
  lack = f'The GPU code needs CUDA 12.4 or later, and this is @nvcc_version@'
elif nvcc.found() and oldest_gpu.to_int() < 80
  lack = 'The GPU code needs a card of sm_80 or later, and -Dgpu_arch names sm_' + oldest_gpu
endif
if lack != ''
  assert(not get_option('cuda').enabled(), lack)
  warning(lack + ', so this build is for the CPU alone.')
endif
have_cuda = nvcc.found() and lack == ''
add_project_arguments('-DTB_HAVE_CUDA=@0@'.format(have_cuda.to_int()), language: 'c')

# Each folder adds to these.
sources = []
parts = []

subdir('core')
subdir('datasets')
subdir('reference')
subdir('gpu')
subdir('plots')
subdir('harness')

twinbench_library = static_library('twinbench', sources, include_directories: root, dependencies: libraries, link_whole: parts)
twinbench_dependency = declare_dependency(link_with: twinbench_library, include_directories: root, dependencies: libraries)
twinbench = executable('twinbench', 'harness/cli/main.c', dependencies: twinbench_dependency, install: true,
                       link_args: '-Wl,--dynamic-list=' + public_symbols.full_path(), link_depends: public_symbols)

mpi = dependency('mpi', language: 'c', include_type: 'system', required: get_option('mpi'))
programs = [twinbench]
if mpi.found()
  programs += executable('twinbench-mpi', 'harness/mpi/main.c', 'harness/mpi/communicator.c',
                         dependencies: [twinbench_dependency, mpi], install: true)
endif

subdir('python/twinbench')
alias_target('programs', programs + python_module)
if get_option('wheel')
  subdir_done()
endif

share = get_option('datadir')
install_man('docs/twinbench.1')
install_data('harness/cli/completion.bash', rename: 'twinbench', install_dir: share / 'bash-completion/completions')
install_subdir('datasets/samples', install_dir: share / 'twinbench')
install_subdir('datasets/baselines', install_dir: share / 'twinbench', exclude_directories: ['prism-benchmarks', 'inputs'],
               exclude_files: ['publish', 'cases.jq', 'jobs.jq', 'tables.jq'])
install_subdir('plots', install_dir: share / 'twinbench', exclude_files: 'meson.build')
install_subdir('docs', install_dir: share / 'doc/twinbench', strip_directory: true, exclude_files: 'twinbench.1')

# Its paths are relative to itself, so that the installation can be moved.
configure_file(input: 'harness/api/twinbench.pc.in', output: 'twinbench.pc', install_dir: share / 'pkgconfig',
               configuration: {'version': meson.project_version(), 'includedir': get_option('includedir')})

subdir('tests')

summary({'MPI': mpi.found(), 'CUDA': have_cuda, 'GPU architectures': have_cuda ? get_option('gpu_arch') : []}, bool_yn: true, list_sep: ', ')

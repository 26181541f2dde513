# The module, with the whole harness as a library beside it. Neither needs Python to be built.
modules = files(
  '__init__.py',
  '_abi.py',
  '_arrays.py',
  '_builtin.py',
  '_calls.py',
  '_errors.py',
  '_host.py',
  '_inputs.py',
  '_kernel.py',
  '_libraries.py',
  '_plugin.py',
  '_problem.py',
  '_sizes.py',
  '_state.py',
  '_variation.py',
  'declarations.py',
  'py.typed',
)

folder = 'lib/twinbench/python/twinbench'
if get_option('wheel')
  folder = import('python').find_installation(pure: false).get_install_dir() / 'twinbench'
endif

# With a search path of its own, it takes the system's libraries as the program does, and not conda's.
python_module = [shared_library('harness', link_whole: twinbench_library, dependencies: libraries,
                                link_args: '-Wl,--version-script=' + library_symbols.full_path(), link_depends: library_symbols,
                                build_rpath: '$ORIGIN', install_rpath: '$ORIGIN', install: true, install_dir: folder)]
foreach module : modules
  python_module += custom_target(input: module, output: '@PLAINNAME@', command: ['cp', '@INPUT@', '@OUTPUT@'],
                                 install: true, install_dir: folder, install_tag: 'runtime')
endforeach

if cc.has_argument('-fsanitize=fuzzer')
  executable('fuzzer', 'fuzz/fuzzer.c', 'fuzz/targets.c', link_args: '-fsanitize=fuzzer', dependencies: twinbench_dependency,
             build_by_default: false)
endif

criterion = dependency('criterion', required: get_option('tests'))
expat = dependency('expat', required: get_option('tests'))
if not (criterion.found() and expat.found())
  subdir_done()
endif

test_sources = files(
  'core/base/base_test.c',
  'core/base/cgroup_test.c',
  'core/circuit/engine_test.c',
  'core/circuit/range_test.c',
  'core/lattice/backend_test.c',
  'core/lattice/gauge_test.c',
  'core/lattice/solver_test.c',
  'core/lattice/sparse_test.c',
  'core/markov/backend_test.c',
  'core/markov/checker_test.c',
  'core/markov/diagram_test.c',
  'core/markov/intervals_test.c',
  'core/markov/proof_test.c',
  'core/phylo/backend_test.c',
  'core/phylo/judge_test.c',
  'core/phylo/partitioned_test.c',
  'core/phylo/plan_test.c',
  'core/phylo/tiling_test.c',
  'core/phylo/underflow_test.c',
  'core/phylo/witness_test.c',
  'datasets/circuit/files_test.c',
  'datasets/lattice/gauge_file_test.c',
  'datasets/lattice/generate_test.c',
  'datasets/markov/build_test.c',
  'datasets/markov/explicit_test.c',
  'datasets/markov/model_test.c',
  'datasets/phylo/alignment_test.c',
  'datasets/phylo/model_test.c',
  'datasets/phylo/partitions_test.c',
  'datasets/phylo/tree_test.c',
  'datasets/round_trip_test.c',
  'fuzz/seeds_test.c',
  'fuzz/targets.c',
  'gpu/runtime/energy_test.c',
  'harness/api/verdict_test.c',
  'harness/compare/ratio_test.c',
  'harness/results/records_test.c',
  'harness/results/statistics_test.c',
  'harness/run/plan_test.c',
  'harness/suites/circuit_test.c',
  'harness/suites/markov_test.c',
  'program/ab_test.c',
  'program/baseline_test.c',
  'program/circuit_test.c',
  'program/commands_test.c',
  'program/compare_test.c',
  'program/failures_test.c',
  'program/figures_test.c',
  'program/golden_test.c',
  'program/guards_test.c',
  'program/markov_test.c',
  'program/outputs_test.c',
  'program/phylo_test.c',
  'program/plugins_test.c',
  'program/python_test.c',
  'program/ranks_test.c',
  'program/report_test.c',
  'program/shards_test.c',
  'program/solvers_test.c',
  'program/threads_test.c',
  'program/unconfirmed_test.c',
  'support/circuit.c',
  'support/device.c',
  'support/json.c',
  'support/lattice.c',
  'support/markov.c',
  'support/phylo.c',
  'support/phylo_evaluation.c',
  'support/program.c',
  'support/property.c',
  'support/reload.c',
  'support/results.c',
  'support/scratch.c',
  'walls_test.c',
)

fixture = executable('fixture', 'support/fixture.c', dependencies: twinbench_dependency, build_by_default: false)
slowed = executable('slowed', 'gate/slowed.c', dependencies: twinbench_dependency, build_by_default: false)
tests = executable('twinbench_tests', test_sources,
                   c_args: ['-DTB_SOURCE_ROOT="@0@"'.format(meson.project_source_root())],
                   dependencies: [twinbench_dependency, criterion, expat], build_by_default: false)

# One test at a time, and two threads: each test has its own OpenMP team.
test('twinbench', tests, args: ['--jobs=1'], env: {'OMP_NUM_THREADS': '2'}, depends: [programs, python_module, fixture, slowed], timeout: 1200)

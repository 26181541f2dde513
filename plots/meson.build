# These are built into the program, so that it draws charts wherever it is copied.
sources += embed.process('style.gp', 'chart.gp', 'comparison.gp', 'trend.gp', 'page.css', 'sorting.js')

recipes = files(
  'figures/lattice-dslash.recipe',
  'figures/lattice-iterations.recipe',
  'figures/lattice-links.recipe',
  'figures/lattice-multigrid.recipe',
  'figures/lattice-residuals.recipe',
  'figures/lattice-speedup.recipe',
  'figures/lattice-time.recipe',
  'figures/phylo-blocks.recipe',
  'figures/phylo-designs.recipe',
  'figures/phylo-kernels.recipe',
  'figures/phylo-speedup.recipe',
  'figures/circuit-accuracy.recipe',
  'figures/circuit-layers.recipe',
  'figures/circuit-size.recipe',
  'figures/markov-level.recipe',
  'figures/markov-memory.recipe',
  'figures/markov-speedup.recipe',
  'figures/markov-stopping.recipe',
  'figures/all-energy.recipe',
  'figures/all-pareto.recipe',
  'figures/all-roofline.recipe',
  'figures/all-threads.recipe',
)
sources += custom_target(input: recipes, output: 'recipes_text.c', capture: true,
                         command: [embedder, '--table', 'recipes', '@INPUT@'])

# Fails a pull request that makes a case slower or less accurate than on its base branch.
name: regression gate
on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          path: new
          fetch-depth: 2
      - name: Take what the pull request was merged into
        # The merge commit's first parent. The event's own base commit can be older.
        run: git -C new worktree add --detach ../old HEAD^1
      - name: Build both
        run: old/run build && new/run build
      - name: Run them in alternation
        # Add --allow 'PATTERN' to waive an intended change. The step also fails if no time could be judged.
        run: >
          new/build/twinbench ab old/build/twinbench new/build/twinbench
          lattice/dslash phylo/likelihood circuit/forward markov/jacobi
          --impl cpu --volume 8 --threads 1 --budget 300 --out gate
      - name: Show the verdicts
        if: ${{ !cancelled() && hashFiles('gate/comparison.md') != '' }}
        run: cat gate/comparison.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: regression-gate
          path: gate

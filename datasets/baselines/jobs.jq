# The tables of whole jobs. Each takes their cases, and the times of release 1.0, which name the jobs.
include "cases";

# `columns` describes a job, and is followed by its time in `unit`, beside 1.0's.
def jobs($old; $suite; $texts; $headings; columns; $unit):
  def time: if $unit == "ms" then ms else us end;
  . as $cases
  | table($texts; $headings + [$unit, "release 1.0 (apart), \($unit)", "over 1.0", "memory, GB"];
      ($old[] | select(.benchmark | startswith($suite))) as $peer | $cases | the($peer.axes + {benchmark: $peer.benchmark})
      | [$peer.job, columns, time, ($peer | time), ($peer.seconds / .seconds | decimals(1)), (.peak_bytes / 1e9 | decimals(2))]);

def propagators($old): jobs($old; "lattice"; 2; ["job", "solver", "kappa", "iterations"]; "`\(.solver)`", .kappa, (.iterations | with_commas); "ms");

def real_trees($old): jobs($old; "phylo"; 1; ["data", "states", "taxa", "patterns"]; .states, .taxa, .patterns | with_commas; "µs");

def learned_circuits($old): jobs($old; "circuit"; 2; ["circuit", "precision", "samples"]; .precision, (.rows | with_commas); "ms");

def checks($old):
  jobs($old; "markov"; 3; ["model", "property", "`solver`", "states"];
    "`\(.property | gsub(".*/|[.].*"; ""))`", "`\(.solver)`", (.states | with_commas); "ms");

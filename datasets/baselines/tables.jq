# Each "<!-- NAME -->" of the page is followed by the lines of that name, up to "<!-- end -->".
include "cases";
include "jobs";

($headlines | cases) as $cases | ($figures | cases) as $sweeps | ($jobs | cases) as $whole |

def short_model: .model | sub("[{+].*"; "");
def short_chain: [(.chain | sub(".*/"; "") | sub("[.]sm$"; "")), .const // empty] | join(" ");
def peers($benchmark): $peers[] | select(.benchmark == $benchmark);
def ours: . as $peer | $cases | map(if .model then .model = short_model else . end) | having($peer.axes + {benchmark: $peer.benchmark});
def named_runs: ["h100/headlines", $headlines[0]], ["h200/figures", $figures[0]], ["h200/jobs", $jobs[0]];
def command: "    " + (.command | join(" "));

def runs:
  table(6; ["results", "twinbench", "date", "card", "processors", "compilers"];
    named_runs as [$name, $run] | $run
    | ["`\($name)`", "\(.version), \(.commit[:7])", .date[:10], .gpu.name,
       (.cpu | "\(.processors) of an \(.name | gsub("[(]R[)]| Processor"; "")), \(.simd), \(.cache_bytes / 1048576) MiB of cache"),
       "\(.build.compiler), CUDA \(.build.nvcc)"]),
  "", (named_runs[1] | command);

def dslash:
  table(2; ["volume", "precision", "numbers a link", "right-hand sides", "`gpu`, µs", "Gflop/s", "roofline", "QUDA (apart), µs", "over QUDA"];
    peers("lattice/dslash") as $peer | $peer | ours | the({impl: "gpu"})
    | [.volume, .precision, .recon, .rhs, us, (.gflops | figure), (.roofline | percent), ($peer | us),
       ($peer.seconds / .seconds | decimals(2))]);

def dslash_others:
  table(3; ["implementation", "volume", "precision", "numbers a link", "ms", "Gflop/s", "roofline"];
    $cases | having({benchmark: "lattice/dslash"}) | map(select(.impl != "gpu")) | sort_by(.impl)[]
    | ["`\(.impl)`", .volume, .precision, .recon, ms, (.gflops | figure), (.roofline | percent)]);

def iterations:
  table(2; ["solver", "precision", "numbers a link", "`gpu`, µs an iteration", "QUDA (apart), µs", "over QUDA"];
    peers("lattice/solve") as $peer | $peer | ours | map(select(.mixing != "defect")) | the({impl: "gpu"})
    | (.seconds / .iterations) as $each
    | [.solver, .precision, .recon, (1e6 * $each | figure), (1e6 * $peer.seconds_an_iteration | figure),
       ($peer.seconds_an_iteration / $each | decimals(2))]);

def solves:
  table(3; ["implementation", "precision", "mixing", "iterations", "ms", "roofline", "memory, GB"];
    $cases | having({solver: "bicgstab", recon: 12})
    | sort_by(.impl, .precision == "half", .precision, .mixing == "defect")[]
    | ["`\(.impl)`", .precision, .mixing // "", .iterations, ms, (.roofline | percent), (.peak_bytes / 1e9 | figure)]);

def gradients:
  table(1; ["model", "taxa", "patterns", "`gpu`, ms", "BEAGLE (apart), ms", "over BEAGLE", "`gpu-paper`, ms", "`cpu`, ms"];
    peers("phylo/gradient") as $peer | $peer | ours as $all | $all | the({impl: "gpu"})
    | [.model, (.taxa, .patterns | with_commas), ms, ($peer | ms), ($peer.seconds / .seconds | decimals(1)),
       ($all | the({impl: "gpu-paper"}), the({impl: "cpu"}) | ms)]);

def circuits:
  def beside($peer): ms, ($peer | ms), ($peer.seconds / .seconds | decimals(1));
  table(1; ["circuit", "forward in bf16, ms", "PyJuice (apart), ms", "over PyJuice", "flows in tf32, ms", "PyJuice (apart), ms", "over PyJuice", "MiB", "PyJuice (apart), MiB"];
    peers("circuit/forward") as $forward | (peers("circuit/flows") | select(.axes == $forward.axes)) as $flows
    | ["\($forward.axes.circuit) \($forward.axes.latents)",
       ($forward | ours | the({precision: "bf16"}) | beside($forward)),
       ($flows | ours | the({precision: "tf32", products: "auto"}) | beside($flows), (.peak_bytes / 1048576 | figure)),
       ($flows.mebibytes | figure)]);

def precisions:
  table(2; ["implementation", "precision", "ms", "MiB", "log-likelihood error", "flow error"];
    $cases | having({benchmark: "circuit/flows", circuit: "hclt-comb", latents: 256})
    | sort_by(.impl, {double: 0, single: 1, tf32: 2, bf16: 3}[.precision])[]
    | ["`\(.impl)`", .precision + (if .products == "recomputed" then ", products recomputed" else "" end),
       ms, (.peak_bytes / 1048576 | figure), (.log_likelihood_error, .flow_error | scientific)]);

def chains:
  table(1; ["model", "states", "transitions", "`gpu`, µs", "`cusparse`, µs", "over cuSPARSE", "matrix, MB", "as CSR, MB"];
    ($cases | having({benchmark: "markov/jacobi", impl: "gpu"})[]) as $own
    | ($cases | the($own | {chain, const} + {impl: "cusparse"})) as $theirs | $own
    | [short_chain, (.states, .transitions | with_commas), us, ($theirs | us),
       ($theirs.seconds / .seconds | decimals(1)), (., $theirs | .matrix_bytes / 1e6 | figure)]);

def built_in_chains:
  table(1; ["model", "states", "`gpu`, µs", "at its best level, µs", "`gpu-paper`, µs", "`cusparse`, µs", "`cpu`, µs", "`cpu-hybrid`, µs"];
    $sweeps | having({benchmark: "markov/jacobi", precision: "double"}) | group_by(.chain)[]
    | (having({impl: "gpu"}) | min_by(.seconds)) as $best | map(select(.level == "auto" or .impl == "cusparse"))
    | [($best | short_chain, (.states | with_commas)), (the({impl: "gpu"}), $best,
       the({impl: "gpu-paper"}), the({impl: "cusparse"}), (having({impl: "cpu"}) | max_by(.threads)), the({impl: "cpu-hybrid"}) | us)]);

def one_thread:
  $cases | having({benchmark: "markov/jacobi", threads: 1}) | [the({impl: "cpu"}, {impl: "cpu-hybrid"})]
  | "With one thread on \(.[0] | short_chain), `cpu` takes \(.[0] | ms) ms, and `cpu-hybrid` \(.[1].seconds / .[0].seconds | decimals(1)) times as long.";

def two_cores:
  [$avx2, $avx512 | cases] as $sets
  | table(1; ["case", "AVX2, ms", "roofline", "AVX-512, ms", "roofline"];
      range($sets[0] | length) as $i | $sets[0][$i]
      | [(["`\(.benchmark)`", (select(.model) | short_model), (select(.chain) | "`\(.impl)`")] | join(" ")),
         ($sets[][$i] | ms, (.roofline | percent))]);

def ceilings:
  table(2; ["results", "device", "read, GB/s", "copy", "triad", "FMA double, Tflop/s", "FMA single", "gemm double", "single", "tf32", "bf16"];
    (["gpu", null], ["cpu", $figures[0].cpu.processors]) as [$device, $threads]
    | named_runs as [$name, $run]
    | $run.ceilings | having({device: $device, threads: $threads}) | select(length > 0)
    | ["`\($name)`", "`\($device)`", (the({kernel: ("read", "copy", "triad")}).gbytes_per_second | figure),
       (having({kernel: "fma", precision: ("double", "single")}, {kernel: "gemm", precision: ("double", "single", "tf32", "bf16")})[0]
        | if . then .gflops / 1e3 | figure else "" end)]);

# Kernels with under 8% of their case's time are left out.
def counters:
  table(2; ["case", "kernel", "launches", "µs", "memory, GB/s", "L2", "L1", "issue", "tensor cores"];
    $counters | split("\n")[1:-1] | map(split(",")) | group_by(.[0])[]
    | (map(.[3] | tonumber) | add) as $total | .[]
    | select(.[0] == "dslash" or (.[3] | tonumber) >= 0.08 * $total)
    | .[:3] + (.[3:5] | map(tonumber | figure)) + (.[5:] | map(. + "%")));

{runs: [runs], dslash: [dslash], "dslash-others": [dslash_others], iterations: [iterations], solves: [solves],
 gradients: [gradients], circuits: [circuits], precisions: [precisions], chains: [chains],
 "built-in-chains": [built_in_chains], "one-thread": [one_thread], "two-cores": [two_cores],
 propagators: [$whole | propagators($old_jobs)], "real-trees": [$whole | real_trees($old_jobs)],
 "learned-circuits": [$whole | learned_circuits($old_jobs)], checks: [$whole | checks($old_jobs)],
 ceilings: [ceilings], counters: [counters]} as $parts
| $page | rtrimstr("\n") | split("<!-- end -->")
| map((capture("^(?<before>[\\s\\S]*?<!-- (?<name>[a-z-]+) -->\n)")
       | .before + "\n" + ($parts[.name] // error("no table \(.name)") | join("\n")) + "\n\n") // .)
| join("<!-- end -->")

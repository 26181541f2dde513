# Reading results, and writing numbers and tables.

def median: sort | (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2;

# From records to passed cases. Each has its axes and answers as keys, and the medians of its rounds.
def cases:
  map(select(.status == "pass")) | to_entries
  | group_by(.value | [.benchmark, .impl, .axes]) | sort_by(.[0].key)
  | map(map(.value) as $rounds | $rounds[0]
        | ($rounds | map(.seconds.median) | median) as $seconds | (.seconds.median / $seconds) as $scale
        | .answer + .axes + {benchmark, impl, peak_bytes, seconds: $seconds, gflops: (.gflops * $scale),
                             roofline: ((.roofline // nan) * $scale)});

def having($wanted): map(select(. as $case | $wanted | to_entries | all($case[.key] == .value)));

def the($wanted): having($wanted)[0] // error("no case has \($wanted)");

def with_commas: tostring | if length > 3 then "\(.[:-3] | with_commas),\(.[-3:])" else . end;

def decimals($places):
  (. * pow(10; $places) | round | tostring) as $digits
  | ("000000000"[:[$places + 1 - ($digits | length), 0] | max] + $digits)
  | if $places > 0 then "\(.[:-$places]).\(.[-$places:])" else with_commas end;

# Three digits, or all those before the point.
def figure: decimals([2 - (. * 1.0005 | log10 | floor), 0] | max);

def scientific: if . == 0 then "0" else (. * 1.005 | log10 | floor) as $e | "\(. / pow(10; $e) | decimals(1))e\($e)" end;

def percent: "\(100 * . | round)%";
def ms: 1e3 * .seconds | figure;
def us: 1e6 * .seconds | figure;

# The first `texts` columns are set to the left.
def table($texts; $headings; rows):
  $headings, ($headings | keys | map(if . < $texts then "---" else "--:" end)), rows
  | "| \(map(tostring) | join(" | ")) |";

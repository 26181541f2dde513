# Sums up the tables of `count`, kernel by kernel. Shares are means over time.

function number(name,    text) {
    text = $(column[name])
    gsub(/[",]/, "", text)
    return text + 0
}

function share(name) {
    return number(name ".avg.pct_of_peak_sustained_elapsed") * nanoseconds
}

# A lattice kernel keeps its precision and link format.
function kernel_of(text,    format) {
    if (text ~ /gemm|nvjet|cutlass|cublas/)
        return "cuBLAS"
    gsub(/unsigned short/, "half", text)
    gsub(/float/, "single", text)
    format = match(text, /Format<[a-z]+, [0-9]+/) ? " " substr(text, RSTART + 7, RLENGTH - 7) : ""
    sub(/,/, "", format)
    sub(/^void /, "", text)
    sub(/^[a-z:<]*unnamed>::/, "", text)
    sub(/[<(].*/, "", text)
    return text format
}

BEGIN { FS = "\",\"" }

/^"ID"/ {
    sub(/"\r?$/, "")
    for (i = 1; i <= NF; i++)
        column[$i] = i
}

/^"[0-9]/ {
    name = FILENAME
    gsub(/.*\/|\.ncu$/, "", name)
    key = name "," kernel_of($(column["Kernel Name"]))
    if (!launches[key]++)
        keys[++count] = key
    time[key] += nanoseconds = number("gpu__time_duration.sum")
    bytes[key] += number("dram__bytes_read.sum") + number("dram__bytes_write.sum")
    l2[key] += share("lts__t_sectors")
    l1[key] += share("l1tex__data_pipe_lsu_wavefronts")
    issue[key] += share("sm__issue_active")
    tensor[key] += share("sm__pipe_tensor_cycles_active")
}

END {
    print "case,kernel,launches,microseconds,gbytes_per_second,l2_percent,l1_percent,issue_percent,tensor_percent"
    for (i = 1; i <= count; i++) {
        key = keys[i]
        t = time[key]
        printf "%s,%d,%.1f,%.0f,%.0f,%.0f,%.0f,%.0f\n", key, launches[key], t / 1000, bytes[key] / t,
            l2[key] / t, l1[key] / t, issue[key] / t, tensor[key] / t
    }
}

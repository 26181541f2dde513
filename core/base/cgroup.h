// The limits of this process's control group and of the groups above it, under cgroup v1 and v2.
// Containers and Slurm set them. `root` is "" but in tests: /proc and /sys are looked for under it.
#pragma once

// The memory that the tightest group still has, or infinity. Cached files count as free.
double tb_cgroup_free_bytes(const char *root);

// The processors' worth of time that the tightest quota allows, or infinity.
double tb_cgroup_processors(const char *root);

// Number `column`, from 0, after `key` on the first line of a kernel file that starts with it.
// NaN if there is none.
double tb_kernel_number(const char *path, const char *key, int column);

#include "core/base/cgroup.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/text.h"

static double number_at(char *text, int column) {
    for (char *end = NULL;; text = end) {
        const double number = strtod(text, &end);
        if (end == text)
            return NAN;
        if (column-- == 0)
            return number;
    }
}

double tb_kernel_number(const char *path, const char *key, int column) {
    double number = NAN;
    FILE *file = fopen(path, "r");
    if (!file)
        return number;
    for (char line[256]; isnan(number) && fgets(line, sizeof line, file);)
        if (strncmp(line, key, strlen(key)) == 0)
            number = number_at(line + strlen(key), column);
    fclose(file);
    return number;
}

static double setting(const char *group, const char *name, const char *key, int column) {
    char *path = tb_format("%s/%s", group, name);
    const double number = tb_kernel_number(path, key, column);
    free(path);
    return number;
}

// These two give NaN for a group without a limit, and try the files of both versions.

static double free_bytes_of(const char *group) {
    const double limit =
        fmin(setting(group, "memory.max", "", 0), setting(group, "memory.limit_in_bytes", "", 0));
    if (isnan(limit))
        return limit;
    const double used = fmax(setting(group, "memory.stat", "anon ", 0),
                             setting(group, "memory.stat", "total_rss ", 0));
    return fmax(0, isnan(used) ? limit : limit - used);
}

static double processors_of(const char *group) {
    const double share = fmax(setting(group, "cpu.max", "", 0) / setting(group, "cpu.max", "", 1),
                              setting(group, "cpu.cfs_quota_us", "", 0) /
                                  setting(group, "cpu.cfs_period_us", "", 0));
    return share > 0 ? share : NAN;
}

// In a container the lower groups of a path may not exist: its own is then at the top.
static double least_up_from(const char *mount, const char *path, double (*read)(const char *)) {
    char *group = tb_format("%s%s/", mount, path);
    double least = INFINITY;
    for (char *slash = NULL; (slash = strrchr(group + strlen(mount), '/'));) {
        *slash = '\0';
        least = fmin(least, read(group));
    }
    free(group);
    return least;
}

// The lines of /proc/self/cgroup are ID:CONTROLLERS:PATH, and that of v2 names no controller.
static double least_over_groups(const char *root, const char *controller,
                                double (*read)(const char *)) {
    char *list = tb_format("%s/proc/self/cgroup", root);
    FILE *file = fopen(list, "r");
    free(list);
    double least = INFINITY;
    if (!file)
        return least;
    for (char line[4096]; fgets(line, sizeof line, file);) {
        char *path = line;
        strsep(&path, ":");
        const char *controllers = strsep(&path, ":");
        if (!path || (*controllers && !tb_listed(controllers, controller)))
            continue;
        char *mount = tb_format("%s/sys/fs/cgroup/%s", root, *controllers ? controller : "");
        least = fmin(least, least_up_from(mount, tb_trim(path), read));
        free(mount);
    }
    fclose(file);
    return least;
}

double tb_cgroup_free_bytes(const char *root) {
    return least_over_groups(root, "memory", free_bytes_of);
}

double tb_cgroup_processors(const char *root) {
    return least_over_groups(root, "cpu", processors_of);
}

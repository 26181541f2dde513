#include "harness/report/scale.h"

#include <math.h>

#include "harness/report/escape.h"
#include "harness/report/markup.h"

typedef struct {
    double least, least_positive, most;
} span;

// A scale keeps within these magnitudes, so that its width and its margins are finite.
#define SMALLEST 1e-300
#define LARGEST 1e300

// NaN for what is infinite, such as a rate's interval where a time's starts at 0.
static double drawable(double value) {
    return isfinite(value) ? fmax(-LARGEST, fmin(value, LARGEST)) : NAN;
}

static double coordinate(const report_scale *scale, const report_point *point) {
    return scale->letter == 'x' ? point->x : point->y;
}

static span span_of(const report_scale *scale) {
    const bool is_x = scale->letter == 'x';
    span found = {INFINITY, INFINITY, -INFINITY};
    TB_EACH_AT (point, scale->points) {
        const double value = drawable(coordinate(scale, point)),
                     low = fmin(drawable(is_x ? point->left : point->low), value),
                     high = fmax(drawable(is_x ? point->right : point->high), value),
                     positive = low > 0 ? low : value;
        found.least = fmin(found.least, low);
        found.most = fmax(found.most, high);
        if (positive > 0)
            found.least_positive = fmin(found.least_positive, fmax(positive, SMALLEST));
    }
    return found.least <= found.most ? found : (span){0, INFINITY, 0};
}

static bool suits_logarithms(const report_scale *scale, span values) {
    for (int end = 0; end < 2; end++)
        if (scale->is_fixed[end] && scale->ends[end] <= 0)
            return false;
    return !scale->wants_linear && values.least >= 0 && values.most > 0 &&
           (scale->wants_log || values.most > 30 * values.least_positive);
}

void report_fit_scale(report_scale *scale) {
    const span values = span_of(scale);
    double ends[2];
    scale->is_log = suits_logarithms(scale, values);
    if (scale->is_log) {
        const double decades = log10(values.most) - log10(values.least_positive),
                     margin = pow(10, 0.04 + 0.04 * decades);
        ends[0] = fmax(values.least_positive / margin, SMALLEST);
        ends[1] = fmin(values.most * margin, LARGEST);
    } else {
        const double least = scale->from_zero ? fmin(0, values.least) : values.least,
                     most = scale->from_zero ? fmax(0, values.most) : values.most;
        const double size = most != 0 ? fabs(most) : 1, width = most > least ? most - least : size;
        ends[0] = least == 0 && scale->from_zero ? 0 : least - 0.06 * width;
        ends[1] = most + 0.06 * width;
    }
    for (int end = 0; end < 2; end++)
        scale->ends[end] = scale->is_fixed[end] ? drawable(scale->ends[end]) : ends[end];
}

double report_typical_value(const report_scale *scale) {
    const double *ends = scale->ends;
    if (!scale->is_log)
        return fmax(fabs(ends[0]), fabs(ends[1])) / 2;
    return (ends[1] > 1e4 * ends[0] ? 10 : 3) * sqrt(ends[0]) * sqrt(ends[1]);
}

int report_lost_zeros(const report_scale *scale) {
    int zeros = 0;
    TB_EACH_AT (point, scale->points)
        zeros += point->role != REPORT_DOUBT && coordinate(scale, point) == 0;
    return scale->is_log ? zeros : 0;
}

void report_count_points(const report_scale *scale, int *within, int *beyond) {
    const bool may_descend = scale->is_fixed[0] && scale->is_fixed[1];
    const double low = may_descend ? fmin(scale->ends[0], scale->ends[1]) : scale->ends[0],
                 high = may_descend ? fmax(scale->ends[0], scale->ends[1]) : scale->ends[1];
    *within = *beyond = 0;
    TB_EACH_AT (point, scale->points) {
        const double value = coordinate(scale, point);
        if (point->role != REPORT_DOUBT && point->role != REPORT_GUIDE && !isnan(value) &&
            (value != 0 || !scale->is_log))
            ++*(low <= value && value <= high ? within : beyond);
    }
}

// A scale's ends and ticks, in its unit.
typedef struct {
    const report_scale *scale;
    double low, high, unit;
    tb_reals major, minor;
} ruler;

static bool is_power_of_two(double value) {
    return value > 0 && exp2(round(log2(value))) == value;
}

static const char *decimal(double value, int digits) {
    return tb_sprintf(value < 0 ? "$%.*g$" : "%.*g", digits, value);
}

// All the labels of an axis have one form.
static tb_texts labels_of(tb_reals ticks, int digits) {
    bool is_plain = true, is_binary = ticks.count > 1;
    tb_texts labels = {0};
    TB_EACH (tick, ticks) {
        is_plain &= tick == 0 || (fabs(tick) > 0.00099 && fabs(tick) < 99999.5);
        is_binary &= is_power_of_two(tick);
    }
    TB_EACH (tick, ticks)
        if (is_plain)
            TB_PUSH(&labels, decimal(tick, digits));
        else
            TB_PUSH(&labels, is_binary ? tb_sprintf("$2^{%.0f}$", log2(tick))
                                       : report_power_of_ten(tick, digits));
    return labels;
}

// The values of the points, if they are few enough and far enough apart to be named.
static tb_reals own_ticks(const ruler *r) {
    enum { MAX_TICKS = 7 };
    tb_reals ticks = {0};
    TB_EACH (point, r->scale->points) {
        const double x = point.x / r->unit;
        bool is_new = point.role == REPORT_PLAIN && r->low <= x && x <= r->high;
        TB_EACH (tick, ticks)
            is_new &= tick != x;
        if (is_new && ticks.count == MAX_TICKS)
            return (tb_reals){0};
        if (is_new)
            TB_PUSH(&ticks, x);
    }
    const tb_texts labels = labels_of(ticks, 5);
    for (int i = 0; i < ticks.count; i++) {
        const double width = report_width_of(labels.items[i]);
        TB_EACH (other, ticks) {
            const double gap = r->scale->is_log
                                   ? log(ticks.items[i] / other) / log(r->high / r->low)
                                   : (ticks.items[i] - other) / (r->high - r->low);
            if (width > 60 || (gap != 0 && 215 * fabs(gap) < width + 5))
                return (tb_reals){0};
        }
    }
    return ticks;
}

static void add_logarithmic_ticks(ruler *r) {
    static const char *const named[] = {"12357", "125", "13", "1"};
    const double decades = log10(r->high) - log10(r->low),
                 crowding = decades / (r->scale->letter == 'x' ? 5.5 : 7);
    const bool needs_powers = r->low < 1e-3 || r->high >= 1e5;
    const int stride = (int)ceil(crowding);
    const char *digits = named[needs_powers && decades > 2
                                   ? 3
                                   : (crowding > 0.13) + (crowding > 0.28) + (crowding > 0.42)];
    for (int power = (int)floor(log10(r->low)); power <= log10(r->high) + 1e-9; power++)
        for (int digit = 1; digit <= (stride == 1 ? 9 : 1); digit++) {
            const double value = digit * pow(10, power);
            if (value < r->low * (1 - 1e-9) || value > r->high * (1 + 1e-9))
                continue;
            if (power % stride == 0 && strchr(digits, '0' + digit))
                TB_PUSH(&r->major, value);
            else if (stride <= 4)
                TB_PUSH(&r->minor, value);
        }
}

double report_round_step(double rough) {
    const double decade = pow(10, floor(log10(rough)));
    if (rough > 5 * decade)
        return 10 * decade;
    return decade * (rough > 2 * decade ? 5 : 2);
}

static void add_linear_ticks(ruler *r) {
    const bool needs_powers = fmax(fabs(r->low), fabs(r->high)) >= 1e5 || r->high - r->low < 5e-3;
    const double across = needs_powers ? 4 : 6,
                 step =
                     report_round_step((r->high - r->low) / (r->scale->letter == 'x' ? across : 7));
    for (int i = 0; i < 10; i++) {
        const double value = (ceil(r->low / step - 1e-9) + i) * step + 0.0;
        if (value <= r->high + 1e-9 * step)
            TB_PUSH(&r->major, value);
    }
}

void report_print_tick(FILE *out, char letter, double value, const char *markup) {
    const char *label = report_as_enhanced(markup);
    char *literal = tb_alloc(2, strlen(label) + 1), *to = literal;
    for (; *label; *to++ = *label++)
        if (*label == '%') // gnuplot takes a tick's label as a format.
            *to++ = '%';
    fprintf(out, "set %ctics add (", letter);
    report_put_gnuplot(out, literal);
    fprintf(out, " %.12g)\n", value);
}

static void print_range(FILE *out, char letter, double low, double high) {
    fprintf(out, "%c_least = %.16e; %c_most = %.16e; set %crange [%c_least:%c_most]\n", letter, low,
            letter, high, letter, letter, letter);
}

// A narrow logarithmic scale has too few round numbers of its own.
double report_print_scale(FILE *out, const report_scale *scale, report_unit unit) {
    const char letter = scale->letter;
    const double *ends = scale->ends;
    ruler r = {scale, drawable(fmin(fmin(ends[0], ends[1]) / unit.size, LARGEST)),
               drawable(fmin(fmax(ends[0], ends[1]) / unit.size, LARGEST)), .unit = unit.size};
    r.major = scale->ticks_at_points ? own_ticks(&r) : r.major;
    const int digits = r.major.count > 0 ? 5 : 10;
    if (r.major.count == 0 && scale->is_log && r.high > 4 * r.low)
        add_logarithmic_ticks(&r);
    else if (r.major.count == 0)
        add_linear_ticks(&r);
    fprintf(out, "%sset logscale %c; set %ctics ()\n", scale->is_log ? "" : "un", letter, letter);
    print_range(out, letter, ends[0], ends[1]);
    const tb_texts labels = labels_of(r.major, digits);
    double widest = 0;
    for (int i = 0; i < labels.count && i < r.major.count; i++) {
        report_print_tick(out, letter, r.major.items[i] * unit.size, labels.items[i]);
        widest = fmax(widest, report_width_of(labels.items[i]));
    }
    TB_EACH (tick, r.minor)
        fprintf(out, "set %ctics add ('' %.12g 1)\n", letter, tick * unit.size);
    return widest;
}

double report_print_categories(FILE *out, tb_texts names) {
    double widest = 0;
    fputs("set xtics ()\n", out);
    print_range(out, 'x', -0.6, names.count - 0.4);
    for (int i = 0; i < names.count; i++) {
        report_print_tick(out, 'x', i, names.items[i]);
        widest = fmax(widest, report_width_of(names.items[i]));
    }
    return widest;
}

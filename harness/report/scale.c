#include "harness/report/scale.h"

#include <math.h>
#include <string.h>

#include "core/base/json.h"
#include "core/base/text.h"
#include "harness/report/escape.h"
#include "harness/report/labels.h"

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

static span span_of(report_scale scale) {
    span found = {INFINITY, INFINITY, -INFINITY};
    TB_EACH_AT (point, scale.points) {
        const bool is_x = scale.letter == 'x';
        const double value = drawable(is_x ? point->x : point->y),
                     low = is_x ? value : fmin(drawable(point->low), value),
                     high = is_x ? value : fmax(drawable(point->high), value);
        found =
            (span){fmin(found.least, low),
                   low > 0 ? fmin(found.least_positive, fmax(low, SMALLEST)) : found.least_positive,
                   fmax(found.most, high)};
    }
    return found.least <= found.most ? found : (span){0, INFINITY, 0};
}

static tb_words tick_label(double value, results_unit unit) {
    static const char *const times[] = {" ns", " µs", " ms", " s"},
                             *const bytes[] = {" B", " kB", " MB", " GB"},
                             *const counts[] = {"", "k", "M", "G"};
    double scaled = unit == RESULTS_TIME ? 1e9 * value : value;
    if (value == 0)
        return (tb_words){"0"};
    if (unit != RESULTS_TIME && fabs(value) < 1e-3) {
        const double power = floor(log10(fabs(value)) + 1e-9);
        return tb_show("%.3ge%.0f", value / pow(10, power), power);
    }
    int thousands = 0;
    for (; thousands < 3 && fabs(scaled) >= 999.5; thousands++)
        scaled /= 1000;
    const char *const *names = unit == RESULTS_BYTES ? bytes : counts;
    return tb_show("%.5g%s", scaled, (unit == RESULTS_TIME ? times : names)[thousands]);
}

void report_print_tick(FILE *out, char letter, double value, const char *label) {
    fprintf(out, "set %ctics add (", letter);
    char *literal = tb_alloc(2, strlen(label) + 1), *to = literal;
    for (; *label; *to++ = *label++)
        if (*label == '%') // gnuplot takes a tick's label as a format.
            *to++ = '%';
    report_put_gnuplot(out, literal);
    fprintf(out, " %.9g)\n", value);
}

static void print_range(FILE *out, char letter, double low, double high) {
    fprintf(out, "%c_least = %.16e; %c_most = %.16e; set %crange [%c_least:%c_most]\n", letter, low,
            letter, high, letter, letter, letter);
}

// Returns whether the points have few enough values of x, far enough apart, to name them all.
static bool print_own_ticks(FILE *out, report_scale scale, double low, double high,
                            bool logarithmic) {
    enum { MAX_TICKS = 6 };
    double values[MAX_TICKS];
    int count = 0;
    TB_EACH_AT (point, scale.points) {
        bool is_new = point->role == REPORT_PLAIN;
        for (int i = 0; i < count && is_new; i++) {
            const double gap = logarithmic ? log(point->x / values[i]) / log(high / low)
                                           : (point->x - values[i]) / (high - low);
            is_new = point->x != values[i];
            if (is_new &&
                (count == MAX_TICKS ||
                 fabs(gap) < 0.035 * (double)(1 + strlen(tick_label(point->x, scale.unit).text))))
                return false;
        }
        if (is_new)
            values[count++] = point->x;
    }
    for (int i = 0; i < count; i++)
        report_print_tick(out, 'x', values[i], tick_label(values[i], scale.unit).text);
    return count > 0;
}

static void print_logarithmic(FILE *out, report_scale scale, span values) {
    static const double digits[][7] = {{1, 1.5, 2, 3, 5, 7}, {1, 2, 5}, {1, 3}, {1}};
    const char letter = scale.letter;
    const double decades = log10(values.most) - log10(values.least_positive),
                 margin = pow(10, 0.05 + 0.04 * decades);
    const double low = fmax(values.least_positive / margin, SMALLEST),
                 high = fmin(values.most * margin, LARGEST);
    const double crowding = (log10(high) - log10(low)) / (letter == 'x' ? 4.5 : 7);
    const int stride = (int)ceil(crowding);
    fprintf(out, "set logscale %c\n", letter);
    print_range(out, letter, low, high);
    if (scale.ticks_at_points && print_own_ticks(out, scale, low, high, true))
        return;
    for (int power = (int)floor(log10(low)); power <= log10(high); power++)
        for (const double *digit = digits[(crowding > 0.15) + (crowding > 0.3) + (crowding > 0.5)];
             *digit > 0; digit++) {
            const double value = *digit * pow(10, power);
            if (value >= low && value <= high && power % stride == 0)
                report_print_tick(out, letter, value, tick_label(value, scale.unit).text);
        }
}

double report_round_step(double rough) {
    const double decade = pow(10, floor(log10(rough)));
    if (rough > 5 * decade)
        return 10 * decade;
    return decade * (rough > 2 * decade ? 5 : 2);
}

static void print_linear(FILE *out, report_scale scale, span values) {
    const double least = scale.from_zero ? fmin(0, values.least) : values.least,
                 most = scale.from_zero ? fmax(0, values.most) : values.most;
    const double size = most != 0 ? fabs(most) : 1, width = most > least ? most - least : size;
    const double low = least == 0 && scale.from_zero ? 0 : least - 0.06 * width,
                 high = most + 0.06 * width;
    const double step = report_round_step((high - low) / (scale.letter == 'x' ? 4.5 : 6));
    print_range(out, scale.letter, low, high);
    if (scale.ticks_at_points && print_own_ticks(out, scale, low, high, false))
        return;
    for (int i = 0; i < 10; i++) {
        const double value = (ceil(low / step) + i) * step + 0.0;
        if (value <= high)
            report_print_tick(out, scale.letter, value, tick_label(value, scale.unit).text);
    }
}

// Under a factor of 3, a logarithmic scale may have no round number on it.
bool report_is_logarithmic(report_scale scale) {
    const span values = span_of(scale);
    return !scale.prefers_linear && values.least >= 0 &&
           values.most > (scale.prefers_log ? 3 : 30) * values.least_positive;
}

int report_lost_zeros(report_scale scale) {
    int zeros = 0;
    TB_EACH (point, scale.points)
        zeros += point.role != REPORT_DOUBT && (scale.letter == 'x' ? point.x : point.y) == 0;
    return report_is_logarithmic(scale) ? zeros : 0;
}

void report_print_scale(FILE *out, report_scale scale) {
    fprintf(out, "unset logscale %c; set %ctics ()\n", scale.letter, scale.letter);
    (report_is_logarithmic(scale) ? print_logarithmic : print_linear)(out, scale, span_of(scale));
}

// The length of the start that all the names share, up to a separator. Long names differ after it.
static size_t shared_start(tb_value_list names) {
    const char *first = names.count > 1 ? tb_string_of(names.items[0]) : "";
    size_t length = strlen(first);
    TB_EACH (other, names)
        while (length > 0 && (strncmp(first, tb_string_of(other), length) != 0 ||
                              !strchr("_-./ ", first[length - 1])))
            length--;
    return length;
}

size_t report_print_categories(FILE *out, tb_value_list categories) {
    enum { MAX_LETTERS = 24 };
    const size_t shared = shared_start(categories);
    size_t longest = 0;
    fputs("set xtics ()\n", out);
    print_range(out, 'x', -0.6, categories.count - 0.4);
    for (int i = 0; i < categories.count; i++) {
        const char *label = tb_show_value(categories.items[i]);
        if (strlen(label) > MAX_LETTERS && shared > 3)
            label = tb_sprintf("...%s", label + shared);
        label = report_shorten(label, MAX_LETTERS);
        report_print_tick(out, 'x', i, label);
        longest = strlen(label) > longest ? strlen(label) : longest;
    }
    return longest;
}

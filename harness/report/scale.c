#include "harness/report/scale.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/memory.h"
#include "harness/report/escape.h"

typedef struct {
    double least, least_positive, most;
} span;

static span span_of(const report_chart *chart, char letter) {
    span found = {INFINITY, INFINITY, -INFINITY};
    for (size_t i = 0; i < chart->point_count; i++) {
        const report_point *point = &chart->points[i];
        const double low = letter == 'x' ? point->x : fmin(point->low, point->y),
                     high = letter == 'x' ? point->x : fmax(point->high, point->y);
        found = (span){fmin(found.least, low),
                       low > 0 ? fmin(found.least_positive, low) : found.least_positive,
                       fmax(found.most, high)};
    }
    return found;
}

static tb_words tick_label(double value, bool is_time) {
    static const char *const times[] = {" ns", " µs", " ms", " s"}, *const counts[] = {"", "k", "M",
                                                                                       "G"};
    double scaled = is_time ? 1e9 * value : value;
    if (value == 0)
        return (tb_words){"0"};
    if (!is_time && fabs(value) < 1e-3) {
        const double power = floor(log10(fabs(value)) + 1e-9);
        return tb_show("%.3ge%.0f", value / pow(10, power), power);
    }
    int unit = 0;
    for (; unit < 3 && fabs(scaled) >= 999.5; unit++)
        scaled /= 1000;
    return tb_show("%.5g%s", scaled, (is_time ? times : counts)[unit]);
}

void report_print_tick(FILE *out, char letter, double value, const char *label) {
    fprintf(out, "set %ctics add (", letter);
    char *literal = tb_resize(NULL, 2 * strlen(label) + 1, 1), *to = literal;
    for (; *label; *to++ = *label++)
        if (*label == '%') // gnuplot takes a tick's label as a format.
            *to++ = '%';
    *to = '\0';
    report_put_gnuplot(out, literal);
    free(literal);
    fprintf(out, " %.9g)\n", value);
}

static void print_logarithmic(FILE *out, char letter, span values, bool is_time) {
    const double decades = log10(values.most / values.least_positive),
                 margin = pow(10, 0.05 + 0.04 * decades);
    const double low = values.least_positive / margin, high = values.most * margin;
    const int stride = (int)ceil(decades / (letter == 'x' ? 4.5 : 8));
    fprintf(out, "set logscale %c\nset %crange [%.9g:%.9g]\n", letter, letter, low, high);
    for (int power = (int)floor(log10(low)); power <= log10(high); power++)
        for (int digit = 1; digit <= (decades < (letter == 'x' ? 2.3 : 3.5) ? 3 : 1); digit += 2) {
            const double value = digit * pow(10, power);
            if (value >= low && value <= high && power % stride == 0)
                report_print_tick(out, letter, value, tick_label(value, is_time).text);
        }
}

// Values start from zero, so that lengths can be compared; positions along x need not.
static void print_linear(FILE *out, char letter, span values, bool from_zero, bool is_time) {
    const double least = from_zero ? fmin(0, values.least) : values.least,
                 most = from_zero ? fmax(0, values.most) : values.most;
    const double width = most > least ? most - least : most != 0 ? fabs(most) : 1;
    const double low = least == 0 && from_zero ? 0 : least - 0.06 * width,
                 high = most + 0.06 * width;
    const double rough = (high - low) / 6, decade = pow(10, floor(log10(rough)));
    const double step = decade * (rough > 5 * decade ? 10 : rough > 2 * decade ? 5 : 2);
    fprintf(out, "set %crange [%.17g:%.17g]\n", letter, low, high);
    for (int i = 0; i < 10; i++) {
        const double value = (ceil(low / step) + i) * step + 0.0;
        if (value <= high)
            report_print_tick(out, letter, value, tick_label(value, is_time).text);
    }
}

static void print_categories(FILE *out, const json_t *categories) {
    size_t letters = 0;
    fprintf(out, "set xrange [-0.6:%zu.6]\n", json_array_size(categories) - 1);
    for (size_t i = 0; i < json_array_size(categories); i++) {
        char *label = tb_json_show(json_array_get(categories, i));
        report_print_tick(out, 'x', (double)i, label);
        letters += json_string_length(json_array_get(categories, i)) + 3;
        free(label);
    }
    if (letters > 45)
        fputs("set xtics rotate by 25 right\nslanted = 1\n", out);
}

void report_print_scale(FILE *out, const report_chart *chart, char letter) {
    fprintf(out, "set %ctics ()\n", letter);
    if (letter == 'x' && chart->kind == REPORT_BARS) {
        print_categories(out, chart->categories);
        return;
    }
    const report_metric *metric =
        report_metric_named(letter == 'x' ? chart->request.x : chart->request.y);
    const bool is_time = metric && metric->style == REPORT_TIME,
               is_trace = chart->kind == REPORT_TRACES;
    const span values = span_of(chart, letter);
    if (values.least >= 0 && values.most > 30 * values.least_positive &&
        !(is_trace && letter == 'x'))
        print_logarithmic(out, letter, values, is_time);
    else
        print_linear(out, letter, values, letter == 'y' || is_trace || chart->kind == REPORT_DOTS,
                     is_time);
}

#include "harness/report/digits.h"

#include <math.h>

#include "core/base/text.h"
#include "harness/report/markup.h"

report_entry report_entry_of(const char *text) {
    const char *exponent = strchr(text, 'e'), *mantissa = tb_before(text, "e");
    if (text[strspn(text, "0123456789.e+-")] || !tb_parse_real(text, &(double){0}))
        return (report_entry){.text = report_literal(text)};
    return (report_entry){.whole = tb_before(mantissa, "."),
                          .fraction = mantissa + strcspn(mantissa, "."),
                          .power =
                              exponent ? tb_sprintf("%ld", strtol(exponent + 1, NULL, 10)) : ""};
}

const char *report_show_entry(report_entry entry) {
    if (!entry.whole)
        return report_as_plain(entry.text);
    return tb_sprintf("%s%s%s%s", entry.whole, entry.fraction, *entry.power ? "e" : "",
                      entry.power);
}

report_entries report_set_powers(tb_reals numbers, int digits) {
    report_entries entries = {0};
    TB_EACH (number, numbers) {
        const char *text = number == 0 ? "0" : tb_sprintf("%.*e", digits - 1, number);
        TB_PUSH(&entries, report_entry_of(isnan(number) ? "" : text));
    }
    return entries;
}

static int decimals_for(double number, int digits) {
    if (number == 0 || !isfinite(number))
        return 0;
    const double rounded = strtod(tb_show("%.*e", digits - 1, fabs(number)).text, NULL);
    return (int)fmax(0, digits - 1 - floor(log10(rounded) + 1e-12));
}

// They have the same decimals, if that leaves the smallest two digits and the largest at most four.
report_entries report_set_measurements(tb_reals numbers) {
    double least = INFINITY, most = 0;
    report_entries entries = {0};
    TB_EACH (number, numbers)
        if (isfinite(number) && number != 0) {
            least = fmin(least, fabs(number));
            most = fmax(most, fabs(number));
        }
    if (least < 1e-4 || most >= 1e7)
        return report_set_powers(numbers, 3);
    const int shared = (int)fmin(decimals_for(least, 3), decimals_for(most, 4));
    const bool is_shared = shared >= decimals_for(least, 2);
    TB_EACH (number, numbers) {
        const int digits = fabs(number) < 0.01 ? 2 : 3;
        const char *text =
            tb_sprintf("%.*f", is_shared ? shared : decimals_for(number, digits), number);
        TB_PUSH(&entries, report_entry_of(isnan(number) ? "" : text));
    }
    return entries;
}

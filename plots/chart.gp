# Draws panels, with one key below them. A figure has a fixed width, and leaves its headings to its caption.
plain = 0; marked = 1; level = 2; guide = 3; doubt = 4
panels = |panel_title|
rows = (panels + columns - 1) / columns
labels_differ = y_label eq '' && (sum [p = 1:panels] (panel_y_label[p] ne panel_y_label[1])) > 0
if (labels_differ) { panel_gap = panel_gap + 30 }
if (millimetres > 0) {
    zoom = figure_zoom; margin_left = 84; margin_right = 20; margin_top = 4
    width = millimetres / 25.4 * 96 / zoom
    panel_width = (width - margin_left - margin_right + panel_gap) / columns - panel_gap
    panel_height = panel_width > 500 ? 260 : panel_width > 260 ? 215 : 180
} else {
    if (columns == 1) { panel_width = 2 * panel_width; panel_height = 1.4 * panel_height }
    margin_top = margin_top + text_row * settings_lines
    width = margin_left + columns * (panel_width + panel_gap) - panel_gap + margin_right
}
slanted = (category_letters + 1) * letter * (categories + 0.2) > panel_width
above = 8 + text_row * title_lines
below = 30 + (x_label eq '' ? 0 : 24) + (slanted ? 0.65 * letter * category_letters : 0)
longest = 0
do for [k = 1:keys] { longest = most(longest, strlen(key_text[k])) }
key_width = 58 + letter * longest
key_rows = ceil(1.0 * keys / most(1, int((width - 10) / key_width)))
key_columns = keys > 0 ? ceil(1.0 * keys / key_rows) : 1
key_top = margin_top + rows * (above + panel_height + below)
height = key_top + key_row * key_rows + (remark eq '' ? 4 : 4 + text_row)

eval open_page

set multiplot
if (millimetres == 0) {
    set label heading at screen across(margin_left), down(20) font large
    set label subheading at screen across(margin_left), down(42) textcolor rgb '#555555'
    set label settings at screen across(margin_left), down(60) textcolor rgb '#777777' font small
}
set label remark at screen 0.5, down(height - 11) center textcolor rgb '#555555' font small
unset key

# Bars stand side by side. With one style, their hatching follows their colour, for grey print.
bar_width = kind eq 'stacks' ? 0.7 : 0.8 / curves
at(x, b) = kind eq 'bars' || kind eq 'pegs' ? x + bar_width * (curve[b] - (curves + 1) / 2.0) : x
hatch(colour, dash) = fill_of(styles == 1 ? colour : dash)
has_bars = kind eq 'bars' || kind eq 'stacks'
has_lines = kind eq 'lines' || kind eq 'traces'

# The parts of a plot command for block b.
source(b) = sprintf("b = %d, data index %d ", b, b - 1)
pen(b) = sprintf(" linecolor rgb rgb_of(%d) dashtype %d linewidth width_of(%d, %g) pointtype %d", colour[b], dash[b], dash[b], \
    role[b] == guide ? 1.2 : kind eq 'traces' ? 1.3 : 1.8, point_of(marker[b], dash[b]))
stroke(b) = pen(b)[:strstrt(pen(b), ' pointtype')]
bar(b) = sprintf("using (at($1, b)):2:(at($1, b) - 0.45 * bar_width):(at($1, b) + 0.45 * bar_width):%s with boxxyerror " \
    ."linecolor rgb rgb_of(%d)%s", kind eq 'stacks' ? "3:4" : "(0):2", colour[b], hatch(colour[b], dash[b]))
interval(b) = sprintf("using (at($1, b)):3:(0):($4 - $3) with vectors nohead linecolor rgb %d", has_bars ? 0x222222 : rgb_of(colour[b]))
part(b) = source(b).(role[b] == guide ? "using 1:2 with lines".stroke(b) \
    : role[b] == level ? "using (x_least):2:(x_most - x_least):(0) with vectors nohead".stroke(b) \
    : role[b] == marked ? "using (at($1, b)):2 with points pointtype 6 pointsize 2.3 * dot linewidth 1.3 linecolor rgb 'black'" \
    : role[b] == doubt ? "using (valid(1) ? at($1, b) : x_least):2:('?') with labels font small offset has_bars ? 0 : 0.7, 0.45" \
    : kind eq 'stacks' ? bar(b) \
    : kind eq 'bars' ? bar(b).", ".source(b).interval(b) \
    : kind eq 'traces' ? "using 1:2 with linespoints".pen(b).sprintf(" pointinterval %d", length[b] / 5 + curve[b]) \
    : interval(b).", ".source(b)."using (at($1, b)):2 with ".(kind eq 'lines' ? "linespoints" : "points").pen(b))

do for [p = 1:panels] {
    left = margin_left + ((p - 1) % columns) * (panel_width + panel_gap)
    top = margin_top + ((p - 1) / columns) * (above + panel_height + below) + above
    set lmargin at screen across(left); set rmargin at screen across(left + panel_width)
    set tmargin at screen down(top); set bmargin at screen down(top + panel_height)
    set label panel_title[p] at screen across(left), down(top + 5 - text_row * title_lines)
    set label x_label at screen across(left + panel_width / 2), down(top + panel_height + below - 15) center
    if ((p - 1) % columns == 0 || labels_differ) {
        set label (y_label eq '' ? panel_y_label[p] : y_label) at screen across(left - 72), down(top + panel_height / 2) center rotate
    }
    eval sprintf("do for [k = 1:|$scales_%d|] { eval $scales_%d[k] }", p, p)
    if (slanted) { set xtics rotate by 40 right }
    do for [k = 1:(kind eq 'pegs' ? int(x_most) : 0)] {
        set arrow from k - 0.5, graph 0 to k - 0.5, graph 1 nohead back linecolor rgb '#dddddd'
    }
    eval in_panel
    command = "plot NaN"
    do for [i = 1:blocks] { if (panel[i] == p) { command = command.", ".part(i) } }
    eval command
    unset label; unset arrow; unset object
}

if (keys > 0) {
    unset border; unset tics; unset grid; unset logscale
    set lmargin at screen 0; set rmargin at screen 1; set bmargin at screen 0; set tmargin at screen 1
    set xrange [0:width]; set yrange [height:0]
    do for [k = 1:keys] {
        x0 = (width - key_columns * key_width) / 2.0 + ((k - 1) % key_columns) * key_width + 6
        y0 = key_top + key_row * ((k - 1) / key_columns) + 10
        set label key_text[k] at x0 + 42, y0
        if (key_role[k] == marked) { set label '' at x0 + 26, y0 point pointtype 6 pointsize 2.3 * dot linewidth 1.3 linecolor rgb 'black' }
        if (key_role[k] == doubt) { set label '?' at x0 + 26, y0 }
        if (key_role[k] == plain && has_bars) {
            eval "set object rectangle from x0 + 12, y0 - 6 to x0 + 36, y0 + 6 fillcolor rgb rgb_of(key_colour[k])" \
                .hatch(key_colour[k], key_dash[k])." linecolor rgb rgb_of(key_colour[k])"
        }
        if (key_role[k] == guide || (key_role[k] == plain && has_lines)) {
            set arrow from x0, y0 to x0 + 36, y0 nohead linecolor rgb rgb_of(key_colour[k]) \
                dashtype key_dash[k] linewidth width_of(key_dash[k], key_role[k] == guide ? 1.2 : 1.8)
        }
        if (key_role[k] == plain && !has_bars) {
            set label '' at x0 + (has_lines ? 18 : 30), y0 \
                point pointtype point_of(key_marker[k], key_dash[k]) linecolor rgb rgb_of(key_colour[k])
        }
    }
    plot -1
}
unset multiplot

# Draws panels, with one legend for all. A figure has a fixed width, and leaves its settings to its caption.
plain = 0; marked = 1; level = 2; guide = 3; doubt = 4; apart = 5
key_below = 0; key_above = 1; key_left = 2; key_right = 3; key_inside = 4
panels = |panel_title|
rows = (panels + columns - 1) / columns
has_bars = kind eq 'bars' || kind eq 'stacks'
has_lines = kind eq 'lines' || kind eq 'traces'

# Each panel has room at its left for its ticks, and for its label if that is not its neighbour's.
y_text(p) = (y_label eq '' ? panel_y_label[p] : y_label).panel_y_unit[p]
labels_differ = (sum [p = 1:panels] (y_text(p) ne y_text(p - (p - 1) % columns))) > 0
label_room = text_row * y_label_lines + 8
margin_left = 2 + label_room + tick_width + 12
panel_gap = 14 + (labels_differ ? label_room : 0) + tick_width + 14
if (millimetres > 0) {
    zoom = figure_zoom; margin_right = 14; margin_top = 2 + (heading_lines > 0 ? 4 + text_row * heading_lines : 0)
    width = millimetres / 25.4 * 96 / zoom
} else {
    if (columns == 1) { panel_width = 2 * panel_width; panel_height = 1.4 * panel_height }
    margin_top = margin_top + text_row * settings_lines + 20 * (heading_lines - 1)
    width = margin_left + columns * (panel_width + panel_gap) - panel_gap + margin_right
}

# The legend's groups share one row if they fit. Otherwise each starts a row, and they line up after their headings.
shows(k, part) = (key_sample[k] & part) != 0
sample_width(k) = shows(k, 1) ? 34 : shows(k, 4) ? 22 : 12
entry_width(k) = sample_width(k) + 6 + key_wide[k] + 15
head_width(k) = key_head_wide[k] > 0 ? key_head_wide[k] + 9 : 0
array key_x[keys + 1]; array key_y[keys + 1]; array head_x[keys + 1]; array head_y[keys + 1]
array group_of[keys + 1]; array group_width[keys + 1]; array group_widest[keys + 1]
groups = 0; indent = 0; widest = 0; total = -28
do for [k = 1:keys] {
    if (key_head_wide[k] >= 0) { groups = groups + 1; group_width[groups] = 0; group_widest[groups] = 0; total = total + 14 }
    group_of[k] = groups; group_width[groups] = group_width[groups] + entry_width(k)
    group_widest[groups] = most(group_widest[groups], entry_width(k))
    indent = most(indent, head_width(k)); widest = most(widest, entry_width(k)); total = total + head_width(k) + entry_width(k)
}
room = key_place > key_above ? 0 : width - 8
one_row = total <= room; heads_apart = !one_row && indent + widest - 15 > room
if (heads_apart) { indent = 0 }
x0 = 0; y0 = 0; key_width = 0
do for [k = 1:keys] {
    if (key_head_wide[k] >= 0) {
        if (k > 1) { x0 = one_row ? x0 + 14 : 0; y0 = y0 + (one_row ? 0 : key_row + 4 * heads_apart) }
        head_x[k] = x0; head_y[k] = y0; key_width = most(key_width, x0 + key_head_wide[k])
        x0 = one_row ? x0 + head_width(k) : indent; y0 = y0 + (heads_apart && head_width(k) > 0) * key_row
    } else {
        if (x0 + entry_width(k) - 15 > room && !one_row) { x0 = indent; y0 = y0 + key_row }
    }
    key_x[k] = x0; key_y[k] = y0; key_width = most(key_width, x0 + entry_width(k) - 15)
    wraps = !one_row && indent + group_width[group_of[k]] - 15 > room
    x0 = x0 + (wraps ? group_widest[group_of[k]] : entry_width(k)); y0 = y0 + text_row * (key_lines[k] - 1)
}
key_height = keys > 0 ? y0 + key_row : 0
beside = keys > 0 && (key_place == key_left || key_place == key_right) ? key_width + 12 : 0
if (key_place == key_left) { margin_left = margin_left + beside } else { margin_right = margin_right + beside }
if (key_place == key_above) { margin_top = margin_top + key_height }

if (millimetres > 0) {
    panel_width = (width - margin_left - margin_right + panel_gap) / columns - panel_gap
    panel_height = panel_width > 500 ? 260 : panel_width > 260 ? 215 : 180
} else {
    width = width + beside
}
slanted = (category_width + 6) * (categories + 0.2) > panel_width
above = 8 + text_row * title_lines
below = 27 + (x_label.panel_x_unit[1] eq '' ? 0 : 5 + text_row * x_label_lines) + (slanted ? 0.65 * category_width : 0)
foot = (key_place == key_below ? key_height : 0) + (remark eq '' ? 2 : 2 + text_row)
if (millimetres_high > 0) { panel_height = (millimetres_high / 25.4 * 96 / zoom - margin_top - foot) / rows - above - below }
if (panel_width < 40 || panel_height < 40) { exit error 'the figure is too small for its panels and its legend' }
panels_top = margin_top + above; panels_bottom = margin_top + rows * (above + panel_height + below)
height = most(panels_bottom, beside > 0 ? panels_top + key_height : 0) + foot
key_x0 = key_place == key_left ? 4 : key_place == key_right ? width - key_width - 4 : most(4, (width - key_width) / 2.0)
key_y0 = key_place == key_below ? panels_bottom : key_place == key_above ? margin_top - key_height : panels_top
if (key_place == key_inside) {
    key_x0 = margin_left + 10 + key_across * (width - margin_right - margin_left - key_width - 18)
    key_y0 = panels_top + 3 + key_down * (panels_bottom - below - panels_top - key_height - 10)
}

markup = 'enhanced'; eval open_page

set multiplot
# Labels up to 999 are the script's own.
if (millimetres == 0) {
    set label 1000 heading at screen across(16), down(20) font large
    set label 1001 subheading at screen across(16), down(22 + 20 * heading_lines) textcolor rgb '#555555'
    set label 1002 settings at screen across(16), down(40 + 20 * heading_lines) textcolor rgb '#777777' font small
} else {
    # A label for each line, since one with mathematics would take the bold from the next.
    rest = heading."\n"
    do for [k = 0:most(heading_lines, 1) - 1] {
        cut = k < heading_lines - 1 ? strstrt(rest, "\n") : strlen(rest)
        set label 1010 + k rest[1:cut - 1] at screen 0.5, down(11 + text_row * k) center font 'Arial:Bold'
        rest = rest[cut + 1:]
    }
}
set label 1003 remark at screen 0.5, down(height - 10) center textcolor rgb '#555555' font small
unset key

# Bars stand side by side.
bar_width = kind eq 'stacks' ? 0.7 : 0.8 / curves
at(x, b) = kind eq 'bars' || kind eq 'pegs' ? x + bar_width * (curve[b] - (curves + 1) / 2.0) : x
# Triangles, diamonds and stars look smaller than they are.
size_of(marker, dash) = dot * ((marker - 1) % 6 < 2 ? 1 : 1.22) * growth_of(marker, has_lines ? 1 : dash)

# The parts of a plot command for block b.
source(b) = sprintf("b = %d, data index %d ", b, b - 1)
stroke(b) = sprintf(" linecolor rgb rgb_of(%d) dashtype %d linewidth width_of(%d, %g)", colour[b], dash[b], dash[b], \
    role[b] == guide ? 1.2 : kind eq 'traces' || !has_lines ? 1.3 : 1.8)
pen(b) = stroke(b).sprintf(" pointtype %d pointsize %g", point_of(marker[b], dash[b]), size_of(marker[b], dash[b]))
bar(b) = sprintf("using (at($1, b)):2:(at($1, b) - 0.45 * bar_width):(at($1, b) + 0.45 * bar_width):%s with boxxyerror " \
    ."linecolor rgb rgb_of(%d)%s", kind eq 'stacks' ? "3:4" : "(0):2", colour[b], fill_of(dash[b]))
whisker(b) = sprintf(" with vectors nohead linecolor rgb %d", has_bars ? 0x222222 : rgb_of(colour[b]))
interval(b) = "using (at($1, b)):3:(0):($4 - $3)".whisker(b) \
    .(has_x_intervals ? ", ".source(b)."using 5:2:($6 - $5):(0)".whisker(b) : "")
part(b) = source(b).(role[b] == guide ? "using 1:2 with lines".stroke(b) \
    : role[b] == level ? "using (x_least):2:(x_most - x_least):(0) with vectors nohead".stroke(b) \
    : role[b] == marked ? "using (at($1, b)):2 with points pointtype 6 pointsize 2.3 * dot linewidth 1.3 linecolor rgb 'black'" \
    : role[b] == doubt ? "using (valid(1) ? at($1, b) : x_least):2:('?') with labels font small offset has_bars ? 0 : 0.7, 0.45" \
    : kind eq 'stacks' ? bar(b) \
    : kind eq 'bars' ? bar(b).", ".source(b).interval(b) \
    : kind eq 'traces' ? "using 1:2 with linespoints".pen(b).sprintf(" pointinterval %d", length[b] / 5 + curve[b]) \
    : interval(b).", ".source(b)."using (at($1, b)):2 with ".(kind eq 'lines' && role[b] == plain ? "linespoints" : "points").pen(b))

do for [p = 1:panels] {
    left = margin_left + ((p - 1) % columns) * (panel_width + panel_gap)
    top = margin_top + ((p - 1) / columns) * (above + panel_height + below) + above
    set lmargin at screen across(left); set rmargin at screen across(left + panel_width)
    set tmargin at screen down(top); set bmargin at screen down(top + panel_height)
    if (slanted) { set xtics rotate by 40 right }
    eval sprintf("do for [k = 1:|$scales_%d|] { eval $scales_%d[k] }", p, p)
    eval in_panel
    # What the script wrote is plain text.
    set for [k = 1:50] label k noenhanced
    set label 1004 panel_title[p] at screen across(left), down(top + 5 - text_row * title_lines)
    set label 1005 x_label.panel_x_unit[p] center \
        at screen across(left + panel_width / 2), down(top + panel_height + below + 3 - text_row * x_label_lines)
    if ((p - 1) % columns == 0 || labels_differ) {
        set label 1006 y_text(p) at screen across(left - tick_width - label_room - 3), down(top + panel_height / 2) center rotate
        if (y_label ne '') { set label 1006 noenhanced }
    }
    if (x_label ne given_x_label) { set label 1005 noenhanced }
    do for [k = 1:(kind eq 'pegs' ? int(x_most) : 0)] {
        set arrow from k - 0.5, graph 0 to k - 0.5, graph 1 nohead back linecolor rgb '#dddddd'
    }
    command = "plot NaN"
    do for [i = 1:blocks] { if (panel[i] == p) { command = command.", ".part(i) } }
    eval command
    unset label; unset arrow; unset object
}

if (keys > 0) {
    unset border; unset tics; unset grid; unset logscale; unset zeroaxis
    set lmargin at screen 0; set rmargin at screen 1; set bmargin at screen 0; set tmargin at screen 1
    set xrange [0:width]; set yrange [height:0]
    if (key_place == key_inside) {
        set object rectangle from key_x0 - 5, key_y0 - 1 to key_x0 + key_width + 5, key_y0 + key_height + 2 \
            back fillcolor rgb 'white' fillstyle transparent solid 0.85 border rgb '#cccccc' linewidth 0.8
    }
    do for [k = 1:keys] {
        x0 = key_x0 + key_x[k]; x1 = x0 + sample_width(k); y0 = key_y0 + key_y[k] + 10; ink = rgb_of(key_colour[k])
        if (head_width(k) > 0) { set label key_head[k] at key_x0 + head_x[k], key_y0 + head_y[k] + 10 textcolor rgb '#555555' }
        set label key_text[k] at x1 + 6, y0
        if (shows(k, 1)) {
            set arrow from x0, y0 to x1, y0 nohead linecolor rgb ink dashtype key_dash[k] \
                linewidth width_of(key_dash[k], key_sample[k] == 1 && key_colour[k] == 0 ? 1.3 : 1.8)
        }
        if (shows(k, 2)) {
            set label '' at (x0 + x1) / 2.0, y0 point pointtype point_of(key_marker[k], key_dash[k]) \
                pointsize size_of(key_marker[k], key_dash[k]) linewidth 1.3 linecolor rgb ink
        }
        if (shows(k, 4)) {
            reach = has_bars ? 6 : 3.5 * growth_of(1, key_dash[k])
            eval "set object rectangle from x0, y0 - reach to x1, y0 + reach fillcolor rgb ink" \
                .(has_bars ? fill_of(key_dash[k]) : key_dash[k] % 2 ? ' fillstyle solid border' : ' fillstyle empty border')." linecolor rgb ink"
        }
        if (shows(k, 8)) { set label '' at x0 + 6, y0 point pointtype 6 pointsize 2.3 * dot linewidth 1.3 linecolor rgb 'black' }
        if (shows(k, 16)) { set label '?' at x0 + 4, y0 }
    }
    plot -1
}
unset multiplot

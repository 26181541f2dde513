# Draws panels that share their scales, with one key below them.
panels = |panel_title|
columns = panels <= 3 ? panels : panels == 4 ? 2 : panels <= 9 ? 3 : 4
rows = (panels + columns - 1) / columns
if (columns == 1) { panel_width = 2 * panel_width; panel_height = 1.4 * panel_height }
margin_top = margin_top + text_row * settings_lines
above = 8 + text_row * title_lines
below = slanted ? 100 : 64
width = margin_left + columns * (panel_width + panel_gap) - panel_gap + margin_right
longest = 0
do for [k = 1:keys] { longest = strlen(key_text[k]) > longest ? strlen(key_text[k]) : longest }
key_columns = int((width - 40) / (62 + 7 * longest))
key_columns = key_columns < 1 ? 1 : key_columns
key_height = keys > 0 ? key_row * ((keys + key_columns - 1) / key_columns) + 10 : 0
height = margin_top + rows * (above + panel_height + below) + key_height

eval open_page

set multiplot
set label 1 heading at screen across(margin_left), down(20) font large
set label 2 subheading at screen across(margin_left), down(42) textcolor rgb '#555555'
set label 4 settings at screen across(margin_left), down(60) textcolor rgb '#777777' font small
unset key
set xlabel x_label offset 0, 0.2
bar_width = 0.8 / curves
set boxwidth 0.9 * bar_width
bar_at(x, b) = x + bar_width * (curve[b] - (curves + 1) / 2.0)

do for [p = 1:panels] {
    left = margin_left + ((p - 1) % columns) * (panel_width + panel_gap)
    top = margin_top + ((p - 1) / columns) * (above + panel_height + below) + above
    set lmargin at screen across(left); set rmargin at screen across(left + panel_width)
    set tmargin at screen down(top); set bmargin at screen down(top + panel_height)
    set label 3 panel_title[p] at screen across(left), down(top + 5 - text_row * title_lines)
    set ylabel ((p - 1) % columns == 0 ? y_label : '')
    first = first_block[p]; last = last_block[p]
    if (kind eq 'bars') {
        plot for [b = first:last] data index b - 1 using (bar_at($1, b)):2 with boxes \
                linecolor rgb rgb_of(colour[b]) fillstyle pattern pattern_of(dash[b]), \
             for [b = first:last] data index b - 1 using (bar_at($1, b)):3:(0):($4 - $3) with vectors \
                nohead linecolor rgb '#222222'
    }
    if (kind eq 'traces') {
        plot for [b = first:last] data index b - 1 using 1:2 with lines \
                linecolor rgb rgb_of(colour[b]) dashtype dash[b] linewidth width_of(dash[b], 1.3)
    }
    if (kind eq 'lines' || kind eq 'dots') {
        plot for [b = first:last] data index b - 1 using 1:3:(0):($4 - $3) with vectors \
                nohead linecolor rgb rgb_of(colour[b]), \
             for [b = first:last] data index b - 1 using 1:2 with points \
                linecolor rgb rgb_of(colour[b]) pointtype point_of(marker[b], dash[b]), \
             for [b = first:(kind eq 'lines' ? last : first - 1)] data index b - 1 using 1:2 with lines \
                linecolor rgb rgb_of(colour[b]) dashtype dash[b] linewidth width_of(dash[b], 1.8)
    }
    unset label
}

if (keys > 0) {
    unset border; unset tics; unset grid; unset xlabel; unset ylabel; unset logscale
    set lmargin at screen 0; set rmargin at screen 1; set bmargin at screen 0; set tmargin at screen 1
    set xrange [0:width]; set yrange [height:0]
    shown = keys < key_columns ? keys : key_columns
    key_x(k) = (width - shown * (62 + 7 * longest)) / 2.0 + ((k - 1) % key_columns) * (62 + 7 * longest)
    key_y(k) = height - key_height + key_row * ((k - 1) / key_columns) + 12
    do for [k = 1:keys] {
        set label key_text[k] at key_x(k) + 44, key_y(k)
        if (kind eq 'bars') {
            set object rectangle from key_x(k) + 12, key_y(k) - 6 to key_x(k) + 36, key_y(k) + 6 \
                fillcolor rgb rgb_of(key_colour[k]) fillstyle pattern pattern_of(key_dash[k]) noborder
        }
        if (kind eq 'lines' || kind eq 'traces') {
            set arrow from key_x(k), key_y(k) to key_x(k) + 36, key_y(k) nohead \
                linecolor rgb rgb_of(key_colour[k]) dashtype key_dash[k] linewidth width_of(key_dash[k], 1.8)
        }
        if (kind eq 'lines' || kind eq 'dots') {
            set label '' at key_x(k) + (kind eq 'dots' ? 32 : 18), key_y(k) \
                point pointtype point_of(key_marker[k], key_dash[k]) linecolor rgb rgb_of(key_colour[k])
        }
    }
    plot -1
}
unset multiplot

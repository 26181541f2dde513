# Draws a row for each case: the ratio of its times, with its interval, over the band that counts as the same.
left = 24 + 6.3 * longest; plot_width = 440
width = left + plot_width + margin_right
height = margin_top + 16 * (rows + 1) + 96
markup = 'enhanced'; eval open_page

set label 1 heading at screen across(16), down(20) font large
set label 2 subheading at screen across(16), down(42) textcolor rgb '#555555'
set lmargin at screen across(left); set rmargin at screen across(left + plot_width)
set tmargin at screen down(margin_top); set bmargin at screen down(height - 96)
set yrange [rows + 1:0]; set ytics scale 0 font small
set logscale x; set xrange [1 / reach:reach]; unset mxtics
set xlabel 'new time over old, with its 95% interval' offset 0, 0.2
set object rectangle from 1 / limit, graph 0 to limit, graph 1 behind fillcolor rgb '#eeeeee' fillstyle solid noborder
set arrow from 1, graph 0 to 1, graph 1 nohead back linecolor rgb '#999999'
set key horizontal at screen across(left + plot_width), down(height - 14) right bottom samplen 1 reverse Left

array verdict[4] = ['slower', 'faster', 'same', 'undecided']
array colour[4] = [2, 3, 1, 0]
array marker[4] = [9, 11, 7, 6]
inside(x) = x < 1 / reach ? 1 / reach : x > reach ? reach : x
only(v, x) = strcol(5) eq verdict[v] ? inside(x) : NaN
plot for [v = 1:4] data using (only(v, $3)):1:(inside($4) - inside($3)):(0) with vectors \
        nohead linecolor rgb rgb_of(colour[v]) linewidth 1.5 notitle, \
     for [v = 1:4] data using (only(v, $2)):1 with points \
        linecolor rgb rgb_of(colour[v]) pointtype marker[v] title verdict[v]

# Draws one case's time and error over the runs, with a line at each step, and a cross at each failure.
panels = has_times ? 2 : 1
margin_left = 116; plot_width = 700; plot_height = 170; gap = 26
top = margin_top + text_row * settings_lines
width = margin_left + plot_width + margin_right
height = top + panels * (plot_height + gap) + 90
markup = 'enhanced'; eval open_page

set multiplot
set label 1 heading at screen across(margin_left), down(20) font large
set label 2 settings at screen across(margin_left), down(42) textcolor rgb '#777777' font small
set lmargin at screen across(margin_left); set rmargin at screen across(margin_left + plot_width)
set xrange [-0.6:runs - 0.4]
unset key
do for [p = 3 - panels:2] {
    from_top = top + (p - 3 + panels) * (plot_height + gap)
    set tmargin at screen down(from_top); set bmargin at screen down(from_top + plot_height)
    unset logscale; unset arrow; unset xtics
    if (p == 1) {
        do for [k = 1:|$time_panel|] { eval $time_panel[k] }
        set ylabel y_label
        plot data using 1:3:(0):($4 - $3) with vectors nohead linecolor rgb rgb_of(1), \
             data using 1:2 with linespoints linecolor rgb rgb_of(1) pointtype 7 linewidth 1.5
    } else {
        set xtics nomirror out scale 0.6 rotate by 35 right font small; set xtics ()
        do for [k = 1:|$error_panel|] { eval $error_panel[k] }
        set ylabel y_label.(y_detail eq '' ? '' : "\n".y_detail)
        plot data using 1:5 with linespoints linecolor rgb rgb_of(3) pointtype 5 linewidth 1.5
    }
    unset label
}
unset multiplot

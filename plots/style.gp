# The look of every chart.
if (!exists('format')) { format = 'svg' }
set encoding utf8

# Okabe and Ito's palette, which colour-blind readers can tell apart. Colour 0 is for the key.
array palette_of[7] = [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000]
rgb_of(colour) = colour == 0 ? 0x555555 : palette_of[(colour - 1) % 7 + 1]

# Dash 1 is a solid line, a filled marker and a solid bar. Others are broken, hollow and hatched.
array filled_points[5] = [7, 5, 9, 13, 11]
point_of(marker, dash) = dash < 3 ? filled_points[(marker - 1) % 5 + 1] + 1 - dash : (marker + dash - 4) % 3 + 1
pattern_of(dash) = dash == 1 ? 3 : (dash - 2) % 4 + 4
# The SVG terminal ignores a change of dash unless colour or width changes with it.
width_of(dash, width) = width + 0.01 * dash

set border 3 linecolor rgb '#555555'
set tics nomirror out scale 0.6
set xtics offset 0, 0.2
set grid ytics linecolor rgb '#dddddd' linetype 1 linewidth 0.8
slanted = 0; settings_lines = 0; title_lines = 0

# The page, in pixels at 96 an inch.
panel_width = 300; panel_height = 215; panel_gap = 66
margin_left = 92; margin_right = 26; margin_top = 58; key_row = 20; text_row = 17
across(pixels) = 1.0 * pixels / width
down(pixels) = 1.0 - 1.0 * pixels / height
large = format eq 'svg' ? ',16' : ',12'; small = format eq 'svg' ? ',11' : ',8'

# A script evaluates this once it has set `width` and `height`.
open_page = "set terminal ".(format eq 'svg' ? "svg size width, height font 'sans-serif,13' background 'white'" \
    : format eq 'png' ? "pngcairo size 2 * width, 2 * height font 'sans,10' fontscale 2 linewidth 2 pointscale 2 dashlength 1" \
    : "pdfcairo size width / 96.0, height / 96.0 font 'sans,10' fontscale 0.75")." noenhanced; " \
    ."set output name.'.'.format; data = name.'.dat'; set pointsize format eq 'png' ? 1.1 : 0.7"

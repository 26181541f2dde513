# The look of every chart and figure.
if (!exists('format')) { format = 'svg' }
set encoding utf8
most(a, b) = a > b ? a : b
# In PDF and PNG, a letter that no font has would blot out the page. So those beyond Arial's get their code.
glyph(own, code) = format eq 'svg' || exists('all_letters') ? own : code

# Okabe and Ito's palette, which colour-blind readers can tell apart; then five of Tol's, and then hues around the circle.
# Colour 0 is for keys and guides.
array palette_of[12] = [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000, 0x882255, 0x999933, 0x332288, 0x117733, 0xaa4499]
turn(x) = x - floor(x)
rgb_of(colour) = colour == 0 ? 0x777777 : colour <= |palette_of| ? palette_of[colour] \
    : hsv2rgb(turn(0.618034 * colour), 0.85, 0.55 + 0.15 * (colour % 3))

# Dash 1 is a solid line, a filled marker and a solid bar. Others are broken and hatched, and every second is hollow.
array filled_points[6] = [7, 5, 9, 13, 11, 3]
point_of(marker, dash) = filled_points[(marker - 1) % 6 + 1] - (dash % 2 == 0)
# Markers grow once their shapes are used up, and so do those whose dash no line shows.
growth_of(marker, dash) = 1 + 0.45 * ((marker - 1) / 6 + (dash - 1) / 2)
set dashtype 6 (14, 4); set dashtype 7 (14, 4, 2, 4, 2, 4, 2, 4); set dashtype 8 (2, 9); set dashtype 9 (5, 3, 5, 10); set dashtype 10 (22, 9)
array fills[10] = ['solid', 'pattern 4', 'solid 0.4', 'pattern 5', 'pattern 2', 'pattern 1', 'solid 0.15', 'pattern 6', 'solid 0.7', 'empty']
# A PNG's hatching would be too fine to see, so it gets shades that differ in grey.
array shades[10] = [1, 0.25, 0.55, 0.08, 0.75, 0.4, 0.17, 0.88, 0.65, 0]
fill_of(dash) = ' fillstyle '.(format eq 'png' ? sprintf('solid %g', shades[(dash - 1) % 10 + 1]) : fills[(dash - 1) % 10 + 1]).' border'
# The SVG terminal ignores a change of dash unless colour or width changes with it.
width_of(dash, width) = width + 0.01 * dash

set border 3 linecolor rgb '#555555'
set tics nomirror out scale 0.6, 0.3 textcolor rgb '#222222'
set xtics offset 0, (format eq 'svg' ? 0.5 : 0.25); set ytics offset 0.5, 0
set grid ytics linecolor rgb '#dddddd' linetype 1 linewidth 0.8
set clip two
heading_lines = 0; settings_lines = 0; title_lines = 0; x_label_lines = 1; y_label_lines = 1
y_label = ''; in_panel = ''; dot_size = 1; markup = 'noenhanced'

# The page, in pixels. There are 96 an inch, and 125 in a figure, whose letters are then of 7.5 points.
zoom = 1; figure_zoom = 96 / 125.0
panel_width = 300; panel_height = 215; panel_gap = 66
margin_left = 92; margin_right = 26; margin_top = 58; key_row = 19; text_row = 17; letter = 6.6
across(pixels) = 1.0 * pixels / width
down(pixels) = 1.0 - 1.0 * pixels / height
large = format eq 'svg' ? ',16' : ',12'

# A script evaluates this once it has set `width` and `height`. A figure's PNG has 600 dots an inch.
# Where Arial is not installed, Liberation Sans has the same widths.
open_page = "s = format ne 'png' ? zoom : zoom == 1 ? 2 : 6.25 * zoom; set terminal " \
    .(format eq 'svg' ? "svg size s * width, s * height font sprintf('Arial,%g', 13 * s) linewidth s background 'white'" \
    : format eq 'png' ? "pngcairo size s * width, s * height font 'Arial,10' fontscale s linewidth s pointscale s" \
    : "pdfcairo size s * width / 96.0, s * height / 96.0 font 'Arial,10' fontscale 0.75 * s linewidth 1.3 * s") \
    ."; eval 'set termoption '.markup; set output exists('piped') ? '/dev/stdout' : name.'.'.format; data = name.'.dat'; " \
    ."small = sprintf(',%g', format eq 'svg' ? 11 * s : 8); " \
    ."dot = dot_size * (format eq 'png' ? 1.1 : format eq 'svg' ? 0.8 * s : 0.72 * s); set pointsize dot"

# The scripts are built into the program, so that it draws charts wherever it is copied.
embed = generator(find_program('embed'), output: '@BASENAME@_gp.c', arguments: '@INPUT@', capture: true)
sources += embed.process('style.gp', 'chart.gp')

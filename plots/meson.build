# The scripts are built into the program, so that it draws charts wherever it is copied.
sources += embed.process('style.gp', 'chart.gp', 'comparison.gp', 'trend.gp')

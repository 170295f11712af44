lib_sources += files(
  'baseline.c', 'figure.c', 'layout.c', 'legend.c', 'picture.c', 'plot.c', 'report.c', 'sheet.c',
  'stress.c', 'untangle.c',
)

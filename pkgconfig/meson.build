import('pkgconfig').generate(
  libggsd,
  name: 'ggsd',
  description: 'Learns from example graphs and generates new ones',
)

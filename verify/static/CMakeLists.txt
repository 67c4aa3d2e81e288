wavecheck_library(static core isa)

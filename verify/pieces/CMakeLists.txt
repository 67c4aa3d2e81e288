wavecheck_library(pieces proving isa)

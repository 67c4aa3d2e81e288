wavecheck_library(mir ir isa)

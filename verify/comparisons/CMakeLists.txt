wavecheck_library(comparisons core ir mir isa)

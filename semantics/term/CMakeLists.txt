wavecheck_library(term support)

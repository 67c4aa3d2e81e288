wavecheck_library(process support)

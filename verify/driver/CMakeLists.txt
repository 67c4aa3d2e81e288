wavecheck_library(verify comparisons testing static)

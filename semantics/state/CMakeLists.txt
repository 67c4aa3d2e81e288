wavecheck_library(state term)

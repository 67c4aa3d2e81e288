wavecheck_library(support)

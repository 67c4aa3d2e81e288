wavecheck_library(reports verify)

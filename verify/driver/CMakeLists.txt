wavecheck_library(verify comparisons pieces groups static)

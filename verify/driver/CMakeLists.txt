wavecheck_library(verify comparisons groups static)

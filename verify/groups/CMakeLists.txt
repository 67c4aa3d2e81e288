wavecheck_library(groups testing)

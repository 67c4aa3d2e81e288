wavecheck_library(core state)

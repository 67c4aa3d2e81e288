wavecheck_library(mir ir)

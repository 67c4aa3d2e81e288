wavecheck_library(testing proving)

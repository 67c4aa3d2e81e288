wavecheck_library(proving core prover)

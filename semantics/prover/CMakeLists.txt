wavecheck_library(prover solver state process)

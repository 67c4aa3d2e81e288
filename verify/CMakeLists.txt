wavecheck_library(verify ir mir isa solver)

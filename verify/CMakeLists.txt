wavecheck_library(verify ir isa solver)

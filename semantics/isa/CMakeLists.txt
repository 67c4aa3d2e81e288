wavecheck_library(isa state codegen)

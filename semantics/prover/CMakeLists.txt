wavecheck_library(prover solver state process)
# The proof cache is keyed on the hash that this puts into each program.
target_link_options(wavecheck_prover INTERFACE LINKER:--build-id=sha1)

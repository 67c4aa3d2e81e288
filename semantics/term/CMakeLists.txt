wavecheck_library(term support)
# The kernels must round exactly as written, and errno would keep them from being vectorised.
target_compile_options(wavecheck_term PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math
                                              $<$<CXX_COMPILER_ID:GNU>:-O3>)

find_package(Threads REQUIRED)
wavecheck_library(superopt verify)
target_link_libraries(wavecheck_superopt PUBLIC Threads::Threads)
